#include "source/kafka/partition_reader.hpp"

#include <fmt/format.h>

#include "data/spelling.hpp"
#include "format/bytes/connector.hpp"

namespace swell {
namespace {

double number_in(const kafka::Properties& properties, const char* name, double otherwise) {
  return properties.contains(name) ? parse_float64(properties.at(name)).value_or(otherwise)
                                   : otherwise;
}

std::string name_of(const kafka::Partition& partition) {
  return fmt::format("topic '{}', partition {}", partition.topic, partition.number);
}

}  // namespace

void PartitionReader::open(SourceShare share, const KafkaPosition& saved) try {
  if (!saved.cluster.empty()) retry_.note_answer();
  consumer_ = kafka::library().make_consumer(options_.properties);
  queue_messages_ = number_in(options_.properties, "queued.min.messages", 100'000);
  queue_bytes_ = 1024 * number_in(options_.properties, "queued.max.messages.kbytes", 65'536);
  consumer_->notify(arrivals_.descriptor());
  const auto own =
      retry_.persist([&] { return partitions_of_share(*consumer_, options_.topics, share); });
  cluster_ = consumer_->cluster_id();
  if (!saved.cluster.empty() && !cluster_.empty() && saved.cluster != cluster_)
    throw changed_input("the topic", "it was in another Kafka cluster");

  const kafka::Offsets beginnings =
      retry_.persist([&] { return consumer_->offsets_at(own, kafka::earliest); });
  const kafka::Offsets next = retry_.persist([&] { return find_start(own, saved, beginnings); });
  const kafka::Offsets ends =
      retry_.persist([&] { return consumer_->offsets_at(own, kafka::latest); });
  for (const kafka::Partition& partition : own) {
    Cursor cursor{partition, next.at(partition), ends.at(partition)};
    if (cursor.next > cursor.known_end) {
      const std::string how =
          fmt::format("it ends at offset {}, before {}", cursor.known_end, cursor.next);
      if (saved.next.contains(partition)) throw changed_input(name_of(partition), how);
      throw QueryError("start", name_of(partition) + ": " + how + ", which is the group's");
    }
    const auto witness = saved.witnesses.find(partition);
    if (witness != saved.witnesses.end() && witness->second.offset >= beginnings.at(partition))
      cursor.witness = witness->second;
    if (options_.ends_at_latest)
      cursor.stop_at = (saved.ends.contains(partition) ? saved.ends : ends).at(partition);
    add(cursor);
  }
  for (const auto& [partition, offset] : saved.next) {
    if (share.index > 0 || partition.number > 0 ||
        std::ranges::count(options_.topics, partition.topic) > 0)
      continue;
    log_warning("{}: the offsets of the topic '{}' are forgotten, since it is read no more",
                options_.retry.label, partition.topic);
  }
  watcher_.emplace(*consumer_, options_, share, ends, arrivals_);
} catch (const ServerRefusal& refusal) {
  throw QueryError("", refusal.what());
}

// A partition that a checkpoint lacks, of a topic that it has, has been added since.
kafka::Offsets PartitionReader::find_start(const std::vector<kafka::Partition>& own,
                                           const KafkaPosition& saved,
                                           const kafka::Offsets& beginnings) {
  std::vector<kafka::Partition> fresh = own;
  std::erase_if(fresh, [&](const auto& partition) { return saved.has_topic(partition.topic); });
  kafka::Offsets next = saved.next;
  if (options_.starts_at_committed) {
    for (const auto& [partition, committed] : consumer_->committed(fresh))
      next[partition] = committed.offset;
  }
  if (options_.start != kafka::earliest) next.merge(consumer_->offsets_at(fresh, options_.start));
  for (const auto& [partition, first] : beginnings) {
    const int64_t offset = next.try_emplace(partition, first).first->second;
    if (offset >= first) continue;
    throw QueryError(
        "",
        fmt::format("{}: retention has removed the offsets {} to {}, which were not read; to go "
                    "on without them, {}",
                    name_of(partition), offset, first - 1,
                    saved.next.contains(partition)
                        ? "start afresh with --drop-state and this source's name"
                        : "choose another `start`"));
  }
  return next;
}

void PartitionReader::add(Cursor cursor) {
  const bool is_over = cursor.next >= cursor.stop_at;
  const int64_t first = cursor.witness ? cursor.witness->offset : cursor.next;
  if (!is_over) consumer_->start(cursor.partition, first, static_cast<uint32_t>(splits_.size()));
  unfinished_ += is_over ? 0 : 1;
  progress_.splits.push_back({name_of(cursor.partition), false, is_over});
  splits_.push_back(std::move(cursor));
}

void PartitionReader::adopt(const TopicWatcher::Findings& found) {
  is_current_ = found.is_current;
  for (const auto& [partition, first] : found.beginnings) {
    if (!options_.ends_at_latest && std::ranges::count(splits_, partition, &Cursor::partition) == 0)
      add({partition, first, first});
  }
  for (uint32_t split = 0; split < splits_.size(); ++split) {
    splits_[split].known_end = found.ends.at(splits_[split].partition);
    update_progress(split);
  }
}

void PartitionReader::update_progress(uint32_t split) {
  const Cursor& cursor = splits_[split];
  SplitProgress::Entry& entry = progress_.splits[split];
  entry.is_caught_up = is_current_ && cursor.has_met_end && cursor.next >= cursor.known_end;
  if (cursor.next < cursor.stop_at || std::exchange(entry.has_ended, true)) return;
  consumer_->stop(split);
  --unfinished_;
}

bool PartitionReader::fetch(size_t most) {
  const size_t before = messages_.size();
  const auto look = [&] {
    if (const auto found = watcher_->take_news()) adopt(*found);
    consumer_->poll(messages_, most);
    return messages_.size() > before;
  };
  if (!look()) {
    arrivals_.lower();
    if (!look()) return false;
  }
  size_t bytes = 0;
  for (const kafka::Message& message : messages().subspan(before))
    bytes += message.value ? message.value->size() : 0;
  intake_ += std::max(static_cast<double>(messages_.size() - before) / queue_messages_,
                      static_cast<double>(bytes) / queue_bytes_);
  // Before its version 2.2, a fetcher that has filled the queue looks at it again only when it is
  // woken, or after a second.
  if (intake_ - intake_at_wake_ > 0.25) {
    intake_at_wake_ = intake_;
    watcher_->wake_brokers();
  }
  return true;
}

void PartitionReader::release() {
  messages_.clear();
  witnessed_.reset();
  consumer_->release();
}

bool PartitionReader::take(const kafka::Message& message) {
  Cursor& cursor = splits_[message.split];
  if (!message.is_end && message.offset < cursor.next) {
    check_witness(cursor, message);
    return false;
  }
  const bool is_taken = !message.is_end && message.offset < cursor.stop_at;
  if (is_taken && std::exchange(witnessed_, message.split) != message.split)
    cursor.witness = {message.offset, consumer_->timestamp_of(message).value_or(0)};
  cursor.next =
      std::max(cursor.next, std::min(message.offset + (is_taken ? 1 : 0), cursor.stop_at));
  if (std::exchange(cursor.has_met_end, message.is_end) || message.is_end ||
      cursor.next >= cursor.stop_at)
    update_progress(message.split);
  return is_taken;
}

void PartitionReader::check_witness(const Cursor& cursor, const kafka::Message& message) const {
  if (cursor.witness && cursor.witness->offset == message.offset &&
      cursor.witness->time != consumer_->timestamp_of(message).value_or(0))
    throw changed_input(name_of(cursor.partition), "the topic has been made again");
}

bool PartitionReader::is_last(const kafka::Message& message) const {
  return message.offset + (message.is_end ? 0 : 1) >= splits_[message.split].stop_at;
}

std::string PartitionReader::place_of(const kafka::Message& message) const {
  return fmt::format("{}, offset {}", progress_.splits[message.split].name, message.offset);
}

uint64_t PartitionReader::unread_offsets() {
  kafka::Offsets ends = watcher_ ? watcher_->latest_ends() : kafka::Offsets();
  int64_t unread = 0;
  for (const Cursor& cursor : splits_)
    unread += std::max<int64_t>(0, std::min(ends[cursor.partition], cursor.stop_at) - cursor.next);
  return static_cast<uint64_t>(unread);
}

KafkaPosition PartitionReader::position() const {
  KafkaPosition position{cluster_, "", {}, {}};
  for (const Cursor& cursor : splits_) {
    position.next[cursor.partition] = cursor.next;
    if (cursor.witness) position.witnesses[cursor.partition] = *cursor.witness;
    if (options_.ends_at_latest) position.ends[cursor.partition] = cursor.stop_at;
  }
  return position;
}

void PartitionReader::tell_group(kafka::Offsets offsets) {
  if (options_.has_group() && watcher_) watcher_->commit(std::move(offsets));
}

}  // namespace swell
