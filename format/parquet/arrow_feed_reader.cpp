#include <deque>

#include <fmt/format.h>

#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/parquet/arrow_readers.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {
namespace {

struct Arrival {
  std::shared_ptr<const ColumnMatcher::Input> input;
  OwnedArray rows;  // Empty for a stream's schema.
  uint64_t earlier = 0;
  std::string fault = {};  // In place of either.
};

// One stream. Nothing of it is read after a fault.
class StreamConsumer final : public SplitConsumer {
 public:
  StreamConsumer(std::string name, std::deque<Arrival>& arrivals)
      : name_(std::move(name)), arrivals_(arrivals) {}

  void add(std::string_view bytes) override {
    if (!feed_) return;
    held_ += bytes.size();
    std::string fault;
    try {
      feed_->add(bytes);
    } catch (const std::exception& error) {
      fault = as_utf8(error.what());
    }
    if (const OwnedSchema schema = input_ ? OwnedSchema() : feed_->schema()) {
      input_ = std::make_shared<ColumnMatcher::Input>(name_, schema);
      arrivals_.push_back({input_, {}});
      held_ = 0;
    }
    while (OwnedArray rows = feed_->next()) {
      const uint64_t earlier = std::exchange(rows_, rows_ + static_cast<uint64_t>(rows.length));
      arrivals_.push_back({input_, std::move(rows), earlier});
      held_ = 0;
    }
    if (!fault.empty()) fail(fault);
  }

  void end() override {
    if (input_ || held_ > 0) fail("it ends before the mark of its end");
  }
  void cut(const std::string& reason) override {
    if (held_ > 0) fail(reason);
  }
  size_t held() const override { return held_; }
  std::string save() const override { return ""; }
  void restore(const std::string& /*saved*/) override {}

 private:
  void fail(const std::string& why) {
    if (feed_ && !(feed_->has_ended() && !why.starts_with("more")))
      arrivals_.push_back({{}, {}, 0, fmt::format("{} cannot be read as Arrow: {}", name_, why)});
    feed_.reset();
    held_ = 0;
  }

  std::string name_;
  std::deque<Arrival>& arrivals_;
  std::unique_ptr<ArrowFeed> feed_ = arrow_library().make_feed();
  std::shared_ptr<const ColumnMatcher::Input> input_;
  uint64_t rows_ = 0;
  size_t held_ = 0;  // Since the last read that completed something.
};

class ArrowFeedReader final : public ArrowReader {
 public:
  ArrowFeedReader(Connector& connector, ReadOptions read)
      : ArrowReader(std::move(read)),
        connector_(connector),
        pipe_(dynamic_cast<PullConnector*>(&connector)),
        clients_(dynamic_cast<PushConnector*>(&connector)) {}

  bool start_from(const std::string& /*position*/) override { return false; }
  bool can_save() override { return true; }
  void save(StateWriter& out) override {
    out.position("", "not kept, since the input cannot be read again");
  }

  // The first stream's schema is the sample.
  Schema open() override {
    arrow_library();
    paths = PathColumns(options, connector_.splits());
    while (options.infer && !end_ && arrivals_.empty()) {
      if (!gather()) stop_.wait(connector_.descriptor(), never);
    }
    if (!arrivals_.empty() && !arrivals_.front().fault.empty())
      throw QueryError("", arrivals_.front().fault);
    if (!arrivals_.empty()) matcher.observe(*arrivals_.front().input);
    return matcher.schema();
  }

  Pulled pull() override {
    while (!cursor.has_rows()) {
      if (arrivals_.empty() && end_) return *end_;
      if (arrivals_.empty() && !gather()) return Pending{.descriptor = connector_.descriptor()};
      if (arrivals_.empty()) continue;
      Arrival arrival = std::move(arrivals_.front());
      arrivals_.pop_front();
      if (!arrival.fault.empty()) throw RowError(arrival.fault);
      cursor.begin({arrival.input, std::move(arrival.rows)}, arrival.earlier);
    }
    return take_rows();
  }

  void stop() override {
    stop_.set();
    if (pipe_) pipe_->stop();
  }

 private:
  // False if there is nothing to do until the connector's descriptor is readable.
  bool gather() {
    if (!std::exchange(is_open_, true)) {
      const auto begin = [this](const Split& split) {
        return std::make_unique<StreamConsumer>(split.name, arrivals_);
      };
      pipe_ ? pipe_->open_split(0) : clients_->open(begin);
      if (pipe_) piped_ = begin({pipe_->name()});
    }
    if (clients_) {
      if (stop_.is_set()) end_ = EndReason::stopped;
      end_ ? clients_->finish() : clients_->poll();
      return end_ || !arrivals_.empty();
    }
    const size_t count = pipe_->read(chunk_, Instant(), /*mid_row=*/false);
    piped_->add({chunk_.data(), count});
    end_ = pipe_->end();
    if (end_ == EndReason::complete) piped_->end();
    if (end_ == EndReason::stopped) piped_->cut("the query was stopped in the middle of a batch");
    return count > 0 || end_;
  }

  Connector& connector_;
  PullConnector* pipe_;  // One of these two is null.
  PushConnector* clients_;
  StopEvent stop_;
  bool is_open_ = false;
  std::deque<Arrival> arrivals_;
  std::unique_ptr<StreamConsumer> piped_;
  std::optional<EndReason> end_;
  std::array<char, 65536> chunk_{};
};

}  // namespace

std::unique_ptr<BatchReader> make_arrow_feed_reader(Connector& connector, ReadOptions options) {
  return std::make_unique<ArrowFeedReader>(connector, std::move(options));
}

}  // namespace swell
