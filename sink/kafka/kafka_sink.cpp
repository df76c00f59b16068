#include "sink/kafka/kafka_sink.hpp"

#include <fmt/format.h>

#include "data/spelling.hpp"
#include "sink/kafka/transactions.hpp"

namespace swell {
namespace {

// librdkafka's default, and what it adds to a key and a value when it holds them to that.
constexpr int64_t usual_message_limit = 1'000'000;
constexpr size_t message_overhead = 36;

class KafkaSink final : public Sink {
 public:
  explicit KafkaSink(KafkaSinkOptions options) : options_(std::move(options)) {
    const auto limit = options_.properties.find("message.max.bytes");
    if (limit != options_.properties.end())
      max_bytes_ = static_cast<size_t>(parse_int64(limit->second).value_or(usual_message_limit));
  }

  void bind(const Schema& schema) override { maker_.emplace(options_.messages, schema, stop_); }

  void recover(const std::string& note, const std::filesystem::path& staging) override {
    is_resuming_ = !note.empty();
    transactions_.emplace(options_, note, staging);
    if (!options_.is_at_least_once) return;
    transactions_->require_all_published("it now delivers at least once");
    transactions_.reset();
  }

  void open() override try {
    kafka::Properties properties = options_.properties;
    if (transactions_) {
      transactions_->add_properties(properties);
    } else if (properties.contains("transactional.id")) {
      throw ServerRefusal("transactional.id is for exactly once, which needs checkpoints");
    }
    topic_.emplace(options_, properties, is_resuming_, stop_);
    maker_->open(is_resuming_);
    if (transactions_) transactions_->resume(*topic_);
  } catch (const ServerRefusal& refusal) {
    throw QueryError("", refusal.what());
  }

  void write(const Batch& batch, Instant /*now*/) override {
    maker_->make(batch, [this](const OutgoingMessage& message) {
      // Once it was in a checkpoint, it would fail every later run.
      const size_t bytes = message.key.value_or("").size() + message.value.value_or("").size();
      if (bytes + message_overhead > max_bytes_) {
        throw std::runtime_error(
            fmt::format("a message of {} bytes is past the limit of {}; raise message.max.bytes in "
                        "`properties`, and the topic's max.message.bytes",
                        bytes, max_bytes_));
      }
      transactions_ ? transactions_->stage(message) : topic_->send(message);
    });
  }

  Pending tend(Instant now) override {
    const Instant due = transactions_ ? transactions_->renew(*topic_, now) : never;
    return {std::min(due, topic_->tend(now)), topic_->producer().event_descriptor()};
  }

  void close() override { topic_->drain(); }

  Prepared prepare(uint64_t epoch) override {
    topic_->drain();
    return transactions_ ? transactions_->prepare(epoch) : Transactions::note_for_none();
  }

  void commit(uint64_t epoch) override {
    if (transactions_) transactions_->publish(*topic_, epoch);
  }

  void cancel() override { stop_.set(); }

 private:
  KafkaSinkOptions options_;
  size_t max_bytes_ = usual_message_limit;
  StopEvent stop_;
  bool is_resuming_ = false;
  std::optional<MessageMaker> maker_;
  std::optional<TopicWriter> topic_;
  std::optional<Transactions> transactions_;
};

}  // namespace

std::unique_ptr<Sink> make_kafka_sink(KafkaSinkOptions options) {
  return std::make_unique<KafkaSink>(std::move(options));
}

}  // namespace swell
