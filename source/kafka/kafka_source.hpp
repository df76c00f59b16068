// The source that reads Kafka's topics. Each partition is a split.
#pragma once

#include <memory>

#include "engine/graph/scanner.hpp"
#include "source/kafka/kafka_options.hpp"

namespace swell {

// `read` lists only the columns of the values. Throws QueryError or Unavailable.
std::unique_ptr<Scanner> make_kafka_source(KafkaSourceOptions options, ReadOptions read);

}  // namespace swell
