#include "sink/kafka/topic_writer.hpp"

#include <fmt/format.h>

#include "data/spelling.hpp"

namespace swell {

using namespace std::chrono_literals;

namespace {

constexpr int64_t usual_limit = 1'000'000;  // For librdkafka's messages, and its batches.
// What librdkafka and a broker add to a key and a value, when they hold those to a limit.
constexpr int64_t message_overhead = 36;
constexpr int64_t batch_overhead = 61 + message_overhead;

}  // namespace

TopicWriter::TopicWriter(const KafkaSinkOptions& options, kafka::Properties properties,
                         bool is_resuming, const StopEvent& stop)
    : retry_(options.retry, stop) {
  // It is `retry_for` that gives up on a message.
  if (!properties.contains("transactional.id")) properties.try_emplace("message.timeout.ms", "0");
  producer_ = kafka::library().make_producer(properties, options.topic);
  if (is_resuming) retry_.note_answer();
  const auto creates = properties.find("allow.auto.create.topics");
  const bool may_create = creates != properties.end() && creates->second == "true";
  const Instant creation_ends = Clock::now() + (may_create ? 5s : 0s);
  retry_.persist([&] {
    try {
      producer_->count_partitions(options.topic);
    } catch (const ServerRefusal& refusal) {
      if (Clock::now() >= creation_ends) throw;
      throw ServerAway(refusal.what());
    }
  });
  heed_topic(options.topic, std::move(properties));
}

void TopicWriter::heed_topic(const std::string& topic, kafka::Properties properties) {
  kafka::Properties settings = producer_->topic_settings();
  const auto number = [](const kafka::Properties& all, const char* name, int64_t otherwise) {
    return all.contains(name) ? parse_int64(all.at(name)).value_or(otherwise) : otherwise;
  };
  const int64_t own_limit = number(properties, "message.max.bytes", usual_limit);
  const int64_t topic_limit = number(settings, "max.message.bytes", INT64_MAX);
  const bool is_packed =
      properties.contains("compression.type") || properties.contains("compression.codec");
  max_bytes_ = static_cast<size_t>(std::clamp<int64_t>(
      is_packed ? INT64_MAX : topic_limit - batch_overhead, 0, own_limit - message_overhead));
  needs_keys_ = settings["cleanup.policy"].find("compact") != std::string::npos;
  if (topic_limit >= own_limit || properties.contains("batch.size")) return;
  properties["batch.size"] = std::to_string(std::max<int64_t>(topic_limit - batch_overhead, 1));
  producer_ = kafka::library().make_producer(properties, topic);
}

void TopicWriter::check(const OutgoingMessage& message) const {
  const size_t bytes = message.key.value_or("").size() + message.value.value_or("").size();
  if (bytes > max_bytes_) {
    throw std::runtime_error(
        fmt::format("a message of {} bytes is past the limit of {}; raise message.max.bytes in "
                    "`properties`, and the topic's max.message.bytes",
                    bytes, max_bytes_));
  }
  if (needs_keys_ && !message.key)
    throw std::runtime_error("the topic is compacted, so each row needs a `key` that is not null");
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
