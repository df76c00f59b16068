// The sink that writes to a topic of Kafka's. With checkpoints, it writes each row exactly once.
#pragma once

#include <memory>

#include "client/core/retry.hpp"
#include "client/kafka/kafka_client.hpp"
#include "engine/graph/sink.hpp"
#include "sink/kafka/message_maker.hpp"

namespace swell {

struct KafkaSinkOptions {
  kafka::Properties properties;  // With the brokers.
  std::string topic;
  RetryOptions retry;
  MessageOptions messages;
  bool is_at_least_once = false;  // Even with checkpoints.
};

std::unique_ptr<Sink> make_kafka_sink(KafkaSinkOptions options);

}  // namespace swell
