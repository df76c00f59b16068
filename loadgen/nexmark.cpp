#include "loadgen/nexmark.hpp"

#include <array>
#include <atomic>

#include "loadgen/nexmark_events.hpp"
#include "loadgen/pace.hpp"
#include "transport/core/bytes.hpp"

namespace swell {
namespace {

// So that a batch about fills a frame, and a wave still crosses the query in cache.
constexpr uint32_t events_per_batch = 400;
constexpr double backlog_events = 10'000;

class Nexmark final : public Scanner {
 public:
  explicit Nexmark(const NexmarkOptions& options)
      : options_(options), events_(options.stream, options.seed), next_(events_.next_from(0)) {}

  SourceDescription open() override { return {events_.schema()}; }
  void stop() override { stopped_.store(true); }
  Backlog backlog(Instant now) override {
    const uint64_t last = options_.events.value_or(UINT64_MAX);
    if (pace_) return pace_->backlog(next_, last, now);
    return options_.events ? Backlog{last - std::min(next_, last)} : Backlog();
  }
  double intake() const override { return static_cast<double>(next_) / backlog_events; }

  Pulled pull(Instant now) override {
    uint64_t end = options_.events.value_or(UINT64_MAX);
    if (next_ >= end) return EndReason::complete;
    if (stopped_.load()) return EndReason::stopped;
    if (options_.rate) {
      if (!pace_) pace_.emplace(*options_.rate, now, first_);
      end = std::min(end, pace_->due_by(now));
      if (next_ >= end) return Pending{.until = pace_->tick_of(next_).at};
    }
    for (; next_ < end && events_.rows() < events_per_batch; next_ = events_.next_from(next_ + 1))
      events_.add(next_);
    return events_.finish();
  }

  bool start_from(const std::string& position) override {
    if (position.empty()) return false;
    ByteReader in(position);
    if (in.get<std::array<uint64_t, 2>>() != sequence())
      throw QueryError("",
                       "its stream or its seed is not the checkpoint's; undo the change, or start "
                       "again with --drop-state and this source's name");
    first_ = next_ = in.get<uint64_t>();
    return true;
  }

  void save(StateWriter& out) override {
    ByteWriter bytes;
    bytes.put(sequence());
    bytes.put(next_);
    out.position(bytes.text(), "event " + std::to_string(next_));
  }

 private:
  std::array<uint64_t, 2> sequence() const {
    return {static_cast<uint64_t>(options_.stream), options_.seed};
  }

  NexmarkOptions options_;
  NexmarkEvents events_;
  uint64_t next_;
  uint64_t first_ = 0;  // The event that this run started from.
  std::optional<Pace> pace_;
  std::atomic<bool> stopped_{false};
};

}  // namespace

std::unique_ptr<Scanner> make_nexmark(const NexmarkOptions& options) {
  return std::make_unique<Nexmark>(options);
}

}  // namespace swell
