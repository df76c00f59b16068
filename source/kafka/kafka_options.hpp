// What a query says of a Kafka source.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "client/core/retry.hpp"
#include "client/kafka/kafka_client.hpp"
#include "format/record/record_decoder.hpp"

namespace swell {

// A column that comes from a message, and not from its value.
struct MetadataColumn {
  // `change` is the change_word::column of upserts and tombstones.
  enum class Kind : uint8_t { timestamp, key, topic, partition, offset, headers, change };

  Kind kind;
  Field field;
  std::optional<size_t> place = {};  // Among all the columns. Without one, it follows the value's.
};

struct KafkaSourceOptions {
  // The event must outlive the result.
  using MakeDecoder = std::function<std::unique_ptr<RecordDecoder>(ReadOptions, const StopEvent&)>;

  kafka::Properties properties;  // With the brokers, and any group.
  std::vector<std::string> topics;
  RetryOptions retry;
  int64_t start = kafka::earliest;  // As for Consumer::offsets_at().
  bool starts_at_committed = false;
  bool ends_at_latest = false;
  std::vector<MetadataColumn> metadata = {};  // In the order of their places.
  MakeDecoder make_decoder = {};
  // With a primary key, for the keys of tombstones that are text.
  FormatPtr json_format = {};

  bool has_group() const { return properties.contains("group.id"); }
};

}  // namespace swell
