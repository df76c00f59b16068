// The Consumer, on librdkafka's queues. Those need no group, and give messages in bulk.
#include <set>

#include "client/kafka/module/handle.hpp"

namespace swell::kafka {
namespace {

Payload payload_of(const void* bytes, size_t length) {
  return bytes ? Payload({static_cast<const char*>(bytes), length}) : std::nullopt;
}

PartitionList list_of(const std::vector<Partition>& partitions, int64_t offset) {
  GroupOffsets offsets;
  for (const Partition& partition : partitions) offsets[partition] = {offset};
  return kafka::list_of(offsets);
}

std::span<const rd_kafka_topic_partition_t> entries_of(const PartitionList& list) {
  return {list->elems, static_cast<size_t>(list->cnt)};
}

// librdkafka goes on fetching after these. After any other, it may have passed over messages.
bool passes(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR__TRANSPORT || code == RD_KAFKA_RESP_ERR__TIMED_OUT ||
         code == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION || code == RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC ||
         code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART ||
         code == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE ||
         code == RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION;
}

class QueueConsumer final : public WithHandle<Consumer> {
 public:
  explicit QueueConsumer(const Properties& properties)
      : WithHandle(Role::consumer, properties,
                   {{"isolation.level", "read_committed"},
                    {"auto.offset.reset", "error"},
                    {"enable.partition.eof", "true"},
                    {"enable.auto.commit", "false"},
                    {"auto.commit.enable", "false"},
                    {"enable.auto.offset.store", "false"},
                    {"fetch.queue.backoff.ms", "10"}}),
        queue_(rd_kafka_queue_new(handle.get())) {}

  ~QueueConsumer() override {
    release();
    while (!started_.empty()) stop(started_.begin()->first);
  }

  Offsets offsets_at(const std::vector<Partition>& partitions, int64_t time) override {
    if (partitions.empty()) return {};
    const PartitionList list = list_of(partitions, time);
    handle.require(rd_kafka_offsets_for_times(handle.get(), list.get(), patience_ms), "offsets");
    Offsets offsets;
    std::vector<Partition> older;
    for (const rd_kafka_topic_partition_t& entry : entries_of(list)) {
      if (entry.err) throw ServerAway(rd_kafka_err2str(entry.err));
      if (entry.offset >= 0) offsets[{entry.topic, entry.partition}] = entry.offset;
      if (entry.offset < 0) older.push_back({entry.topic, entry.partition});
    }
    if (time < 0 && !older.empty()) throw ServerAway("a partition has no offsets yet");
    offsets.merge(offsets_at(older, latest));
    return offsets;
  }

  GroupOffsets committed(const std::vector<Partition>& partitions) override {
    if (partitions.empty()) return {};
    const PartitionList list = list_of(partitions, RD_KAFKA_OFFSET_INVALID);
    handle.require(rd_kafka_committed(handle.get(), list.get(), patience_ms), "the group");
    GroupOffsets offsets;
    for (const rd_kafka_topic_partition_t& entry : entries_of(list)) {
      handle.require(entry.err, "the group");
      if (entry.offset < 0) continue;
      offsets[{entry.topic, entry.partition}] = {
          entry.offset, std::string(payload_of(entry.metadata, entry.metadata_size).value_or(""))};
    }
    return offsets;
  }

  void commit(const Offsets& offsets) override {
    GroupOffsets entries;
    for (const auto& [partition, offset] : offsets) entries[partition] = {offset};
    const Queue replies(rd_kafka_queue_new(handle.get()));
    handle.require(rd_kafka_commit_queue(handle.get(), kafka::list_of(entries).get(), replies.get(),
                                         nullptr, nullptr),
                   "the group");
    const Owned<rd_kafka_event_t, rd_kafka_event_destroy> reply(
        rd_kafka_queue_poll(replies.get(), patience_ms));
    const auto code = reply ? rd_kafka_event_error(reply.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT;
    if (code == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID)
      throw ServerRefusal("other consumers are members of the group");
    handle.require(code, "the group");
  }

  void notify(int descriptor) override { signal_arrivals(queue_.get(), descriptor); }

  void start(const Partition& partition, int64_t offset, uint32_t split) override {
    const Place place{handle.topic(partition.topic), partition.number};
    if (rd_kafka_consume_start_queue(place.first, place.second, offset, queue_.get()) != 0)
      throw ServerRefusal(rd_kafka_err2str(rd_kafka_last_error()));
    started_[split] = place;
    splits_[place] = split;
  }

  void stop(uint32_t split) override {
    if (const auto place = started_.extract(split))
      rd_kafka_consume_stop(place.mapped().first, place.mapped().second);
  }

  void poll(std::vector<Message>& messages, size_t most) override {
    const size_t given = messages.size();
    while (failure_.empty() && messages.size() == given) {
      const size_t held = held_.size();
      arrivals_.resize(most);
      const ssize_t count = rd_kafka_consume_batch_queue(queue_.get(), 0, arrivals_.data(), most);
      if (count <= 0) return;
      held_.insert(held_.end(), arrivals_.begin(), arrivals_.begin() + count);
      for (size_t i = held; i < held_.size() && failure_.empty(); ++i) take(*held_[i], messages);
    }
    if (messages.size() == given) throw ServerRefusal(failure_);
  }

  void release() override {
    for (rd_kafka_message_t* message : held_) rd_kafka_message_destroy(message);
    held_.clear();
  }

  std::optional<int64_t> timestamp_of(const Message& message) const override {
    const int64_t time = rd_kafka_message_timestamp(own(message), nullptr);
    return time == -1 ? std::nullopt : std::optional(time);
  }

  void visit_headers(const Message& message,
                     const std::function<void(std::string_view, Payload)>& visit) const override {
    rd_kafka_headers_t* headers = nullptr;
    if (rd_kafka_message_headers(own(message), &headers)) return;
    const char* name = nullptr;
    const void* value = nullptr;
    for (size_t i = 0, length = 0; !rd_kafka_header_get_all(headers, i, &name, &value, &length);
         ++i)
      visit(name, payload_of(value, length));
  }

 private:
  using Place = std::pair<rd_kafka_topic_t*, int32_t>;

  static const rd_kafka_message_t* own(const Message& message) {
    return static_cast<const rd_kafka_message_t*>(message.handle);
  }

  void take(const rd_kafka_message_t& message, std::vector<Message>& messages) {
    const bool is_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    if (message.err && !is_end) {
      if (!passes(message.err)) failure_ = describe(message);
      return;
    }
    if (const Place place{message.rkt, message.partition}; place != last_.first)
      last_ = {place, splits_.at(place)};
    messages.push_back({last_.second, is_end, message.offset,
                        payload_of(message.key, message.key_len),
                        payload_of(message.payload, message.len), &message});
  }

  static std::string describe(const rd_kafka_message_t& error) {
    const bool is_gone = error.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET ||
                         error.err == RD_KAFKA_RESP_ERR_OFFSET_OUT_OF_RANGE;
    return fmt::format("topic '{}', partition {}: {}",
                       error.rkt ? rd_kafka_topic_name(error.rkt) : "", error.partition,
                       is_gone ? "the next offset to read is not there, so retention has removed "
                                 "messages that were not read, or the topic has been made again"
                               : rd_kafka_message_errstr(&error));
  }

  Queue queue_;
  std::map<uint32_t, Place> started_;
  std::map<Place, uint32_t> splits_;
  std::pair<Place, uint32_t> last_;  // Messages come in runs of one partition.
  std::vector<rd_kafka_message_t*> arrivals_;
  std::vector<rd_kafka_message_t*> held_;
  std::string failure_;
};

}  // namespace

std::unique_ptr<Consumer> make_consumer(const Properties& properties) {
  return std::make_unique<QueueConsumer>(properties);
}

}  // namespace swell::kafka
