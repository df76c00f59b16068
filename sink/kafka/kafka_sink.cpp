#include "sink/kafka/kafka_sink.hpp"

#include "sink/kafka/transactions.hpp"

namespace swell {
namespace {

class KafkaSink final : public Sink {
 public:
  explicit KafkaSink(KafkaSinkOptions options) : options_(std::move(options)) {}

  void bind(const Schema& schema) override { maker_.emplace(options_.messages, schema, stop_); }

  void recover(const std::string& note, const Staging& staging) override {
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
      topic_->check(message);  // Once in a checkpoint, it would fail every later run.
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
