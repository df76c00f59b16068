// Turns rows and changes into the keys and values of messages.
#pragma once

#include <functional>
#include <optional>

#include "client/kafka/kafka_client.hpp"
#include "data/batch.hpp"
#include "format/record/record_encoder.hpp"

namespace swell {

struct MessageOptions {
  // What a delete becomes.
  enum class Deletes : uint8_t {
    rows,        // A value that says so.
    tombstones,  // A null value. No value has the column of a change_word.
    both,        // One and then the other, as Debezium writes them.
  };

  MakeEncoder values;
  MakeEncoder key_objects;  // For a key of several columns, and for any of Debezium's.
  std::vector<std::string> key = {};
  Deletes deletes = Deletes::rows;
};

struct OutgoingMessage {
  kafka::Payload key;
  kafka::Payload value;
  // Goes to partition 0, since it is a change with no key to keep its order.
  bool is_pinned = false;
};

class MessageMaker {
 public:
  // `stop` must outlive this. Throws QueryError.
  MessageMaker(const MessageOptions& options, const Schema& schema, const StopEvent& stop);

  // As in RecordEncoder.
  void open(bool is_resuming) { values_->open(is_resuming); }
  // A message lasts only for its call.
  void make(const Batch& batch, const std::function<void(const OutgoingMessage&)>& send);

 private:
  kafka::Payload key_of(std::span<const Column> keys, size_t row);

  MessageOptions::Deletes deletes_;
  bool has_changes_;
  size_t first_value_column_;
  std::unique_ptr<RecordEncoder> values_;
  std::vector<size_t> key_columns_;
  Schema key_schema_;
  std::unique_ptr<RecordEncoder> key_objects_;  // Without it, a key is the text of one column.
  std::string key_;
  std::string value_;
};

}  // namespace swell
