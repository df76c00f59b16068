// The messages of one copy's partitions, and how far each has been read.
#pragma once

#include <memory>
#include <span>

#include "source/kafka/kafka_position.hpp"
#include "source/kafka/topic_watcher.hpp"

namespace swell {

class PartitionReader {
 public:
  // The arguments must outlive this.
  PartitionReader(const KafkaSourceOptions& options, const StopEvent& stop)
      : options_(options), retry_(options.retry, stop) {}

  // Finds the partitions and their offsets. Throws QueryError, or RetryCancelled.
  void open(SourceShare share, const KafkaPosition& saved);

  // Readable when fetch() may have more. Any thread may raise it.
  const EventFlag& arrivals() const { return arrivals_; }
  // Adds up to `most` to messages(), and does not wait. False if none had come.
  bool fetch(size_t most);
  std::span<const kafka::Message> messages() const { return messages_; }
  void release();

  // Moves the partition past one of messages(), in their order. False if it is only a mark, or is
  // past the end of a bounded source.
  bool take(const kafka::Message& message);
  // True if no message after this one will be taken from its partition.
  bool is_last(const kafka::Message& message) const;
  bool has_ended() const { return options_.ends_at_latest && unfinished_ == 0; }

  const kafka::Consumer& consumer() const { return *consumer_; }
  const kafka::Partition& partition_of(const kafka::Message& message) const {
    return splits_[message.split].partition;
  }
  std::string place_of(const kafka::Message& message) const;
  SplitProgress& progress() { return progress_; }
  const SplitProgress& progress() const { return progress_; }
  size_t unfinished() const { return unfinished_; }
  // As Source::intake().
  double intake() const { return intake_; }

  // The offsets that have not been taken, as of the watcher's last look.
  uint64_t unread_offsets();

  KafkaPosition position() const;
  // Does nothing if there is no group.
  void tell_group(kafka::Offsets offsets);

 private:
  struct Cursor {
    kafka::Partition partition;
    int64_t next;
    int64_t known_end;
    int64_t stop_at = INT64_MAX;
    bool has_met_end = false;  // Since its last message.
    std::optional<KafkaPosition::Witness> witness = {};
  };

  kafka::Offsets find_start(const std::vector<kafka::Partition>& own, const KafkaPosition& saved,
                            const kafka::Offsets& beginnings);
  void add(Cursor cursor);
  void check_witness(const Cursor& cursor, const kafka::Message& message) const;
  void adopt(const TopicWatcher::Findings& found);
  void update_progress(uint32_t split);

  const KafkaSourceOptions& options_;
  Retry retry_;
  EventFlag arrivals_;
  std::unique_ptr<kafka::Consumer> consumer_;
  std::optional<TopicWatcher> watcher_;
  std::string cluster_;

  std::vector<Cursor> splits_;
  SplitProgress progress_;
  size_t unfinished_ = 0;
  bool is_current_ = true;
  std::vector<kafka::Message> messages_;
  std::optional<uint32_t> witnessed_;  // The split of the latest witness among those.
  // librdkafka stops fetching while its queue holds either.
  double queue_messages_ = 1;
  double queue_bytes_ = 1;
  double intake_ = 0;
  double intake_at_wake_ = 0;
};

}  // namespace swell
