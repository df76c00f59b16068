#include "sink/kafka/topic_writer.hpp"

namespace swell {

using namespace std::chrono_literals;

TopicWriter::TopicWriter(const KafkaSinkOptions& options, kafka::Properties properties,
                         bool is_resuming, const StopEvent& stop)
    : retry_(options.retry, stop) {
  // It is `retry_for` that gives up on a message.
  if (!properties.contains("transactional.id")) properties.try_emplace("message.timeout.ms", "0");
  producer_ = kafka::library().make_producer(properties, options.topic);
  if (is_resuming) retry_.note_answer();
  const bool may_create = properties["allow.auto.create.topics"] == "true";
  const Instant creation_ends = Clock::now() + (may_create ? 5s : 0s);
  retry_.persist([&] {
    try {
      producer_->count_partitions(options.topic);
    } catch (const ServerRefusal& refusal) {
      if (Clock::now() >= creation_ends) throw;
      throw ServerAway(refusal.what());
    }
  });
}

void TopicWriter::send(const OutgoingMessage& message) {
  const auto partition = message.is_pinned ? std::optional(0) : std::nullopt;
  while (!producer_->produce(message.key, message.value, partition)) flush(10ms);
  ++sent_;
}

void TopicWriter::drain() {
  while (confirmed_ < sent_) flush(100ms);
}

Instant TopicWriter::tend(Instant now) {
  if (flush(0s)) return never;
  if (now >= next_look_) next_look_ = now + 1s;
  return next_look_;
}

bool TopicWriter::flush(Duration patience) {
  constexpr Duration longest_silence = 3s;
  retry_.pause(0s);
  // The count has the producer's events too, so it may be too high.
  const uint64_t confirmed = sent_ - std::min<uint64_t>(producer_->flush(patience), sent_);
  const Instant now = Clock::now();
  if (confirmed > confirmed_) retry_.note_answer();
  if (confirmed > confirmed_ || confirmed_ == sent_) stalled_since_ = never;
  confirmed_ = std::max(confirmed_, confirmed);
  if (confirmed_ == sent_) return true;
  stalled_since_ = std::min(stalled_since_, now);
  if (now - stalled_since_ > longest_silence)
    retry_.note_failure(producer_->last_error(), stalled_since_);
  return false;
}

}  // namespace swell
