// Exactly once in Kafka. librdkafka cannot take up a transaction after a crash, so none is left
// open over a checkpoint:
//
//   1. An epoch's messages wait in the checkpoint folder.
//   2. Once that checkpoint is complete, a transaction sends them. It also sets the marker: the
//      offset of a group that nobody joins, which counts the staged bytes that have been published.
//   3. A run starts by fencing its predecessor. It then reads the marker, and publishes what the
//      checkpoint holds beyond that.
#pragma once

#include <filesystem>

#include "sink/core/staged_rows.hpp"
#include "sink/kafka/topic_writer.hpp"

namespace swell {

class Transactions {
 public:
  // As Sink::recover(). `options` must outlive this. Throws QueryError.
  Transactions(const KafkaSinkOptions& options, const std::string& note, const Staging& staging);
  // What a sink without transactions saves.
  static Prepared note_for_none();

  // Throws QueryError if rows wait to be published. `edit` says what has changed.
  void require_all_published(const std::string& edit) const;
  void add_properties(kafka::Properties& properties) const;
  // Step 3. Throws QueryError unless the marker and the checkpoint agree.
  void resume(TopicWriter& topic);

  void stage(const OutgoingMessage& message);
  Prepared prepare(uint64_t epoch);
  void publish(TopicWriter& topic, uint64_t epoch);
  // Kafka forgets an offset that has not been set for a week. Gives when it is to be called again.
  Instant renew(TopicWriter& topic, Instant now);

 private:
  using Marker = kafka::GroupOffset;  // Its metadata names the piece that it lies in.

  std::optional<Marker> read_marker(TopicWriter& topic) const;
  void check(const std::optional<Marker>& found) const;
  int64_t start_of_staged() const;
  void publish_pieces(TopicWriter& topic, uint64_t epoch);
  void commit_at(TopicWriter& topic, Marker marker);
  void with_aborts(TopicWriter& topic, const std::function<void()>& attempt);
  void begin(TopicWriter& topic);

  const KafkaSinkOptions& options_;
  std::string id_;  // The transactional id, and the name of the marker's group.
  bool is_new_ = true;
  bool is_settled_ = false;  // No transaction of an earlier run is open.
  StagedRows staged_;
  std::string frames_;  // The frames that are yet to be staged.
  int64_t end_ = 0;     // The offset after all that has been prepared.
  Marker marker_{0};
  Instant begun_at_ = never;  // When the open transaction began.
  Instant renewal_ = never;
};

}  // namespace swell
