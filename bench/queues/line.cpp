#include "bench/queues/line.hpp"

#include <ctime>

#include "engine/queue/manager.hpp"
#include "transport/core/invariant.hpp"

namespace swell::bench {
namespace {

// An item is the time at which it was made.
using Items = Lane<Instant>;

// A multiplication and an addition that wait for each other take four cycles.
void spend(uint64_t cycles) {
  for (uint64_t value = 0, i = 0; i < cycles; i += 4) {
    value = value * 0x9E3779B97F4A7C15 + 1;
    asm volatile("" : "+r"(value));
  }
}

class Generator final : public Agent {
 public:
  Generator(const LineOptions& options, Items& out)
      : steps_(options.steps), cycles_(options.ring ? 0 : options.cycles), out_(out) {}

  bool step(Instant now) override {
    if (step_ < steps_.size() && now >= start_ + *steps_[step_].length) {
      start_ += *steps_[step_++].length;
      sent_ = 0;
    }
    const uint64_t before = sent_;
    for (; next_due() <= now && out_.has_room(); ++sent_) {
      spend(cycles_);
      out_.push(now, sizeof now);
    }
    out_.publish();
    return sent_ != before;
  }

  bool arm(WakeSet& wakes) override {
    if (!out_.has_room()) return out_.arm_for_room(wakes);
    wakes.expect_arrival(next_due());
    return true;
  }

 private:
  Instant next_due() const {
    if (step_ == steps_.size()) return never;
    const auto& [rate, length] = steps_[step_];
    const double ns = rate ? 1e9 * static_cast<double>(sent_) / *rate : 0;
    return start_ + std::min(*length, Duration(static_cast<int64_t>(ns)));
  }

  std::vector<RateStep> steps_;
  uint64_t cycles_;
  Items& out_;
  size_t step_ = 0;
  Instant start_ = Clock::now();  // When the current step began.
  uint64_t sent_ = 0;
};

class Relay final : public Agent {
 public:
  Relay(uint64_t cycles, Items& in, Items& out) : cycles_(cycles), in_(in), out_(out) {}

  bool step(Instant /*now*/) override {
    bool moved = false;
    for (; in_.has_item() && out_.has_room(); moved = true) {
      spend(cycles_);
      out_.push(in_.pop(), sizeof(Instant));
    }
    in_.release();
    out_.publish();
    return moved;
  }

  bool arm(WakeSet& wakes) override {
    return out_.has_room() ? in_.arm_for_item(wakes) : out_.arm_for_room(wakes);
  }

 private:
  uint64_t cycles_;
  Items& in_;
  Items& out_;
};

class Collector final : public Agent {
 public:
  Collector(uint64_t cycles, Items& in, Counter& items, Counter& latency_ns)
      : cycles_(cycles), in_(in), items_(items), latency_ns_(latency_ns) {}

  bool step(Instant now) override {
    uint64_t items = 0;
    Duration latency{};
    for (; in_.has_item(); ++items) {
      spend(cycles_);
      latency += std::max(Duration(), now - in_.pop());
    }
    in_.release();
    items_.add(items);
    latency_ns_.add(static_cast<uint64_t>(latency.count()));
    return items > 0;
  }

  bool arm(WakeSet& wakes) override { return in_.arm_for_item(wakes); }

 private:
  uint64_t cycles_;
  Items& in_;
  Counter& items_;
  Counter& latency_ns_;
};

}  // namespace

template <class SomeAgent, class... Arguments>
void Line::add(Stage& stage, Arguments&&... arguments) {
  agents_.push_back(std::make_unique<SomeAgent>(std::forward<Arguments>(arguments)...));
  stage.add(*agents_.back(), "bench");
}

Line::Line(const LineOptions& options)
    : report_([](const Event&) { broken_invariant("a benchmark's agent does not fail"); }) {
  const auto add_thread = [this](const char* name) -> Stage& {
    return threads_.emplace_back(name, WaitOptions{WaitMode::interrupt}, report_);
  };
  std::vector<Runner*> runners;
  std::vector<LaneControl*> lanes;
  while (runners.size() < options.stages + (options.ring ? 1 : 2)) {
    runners.push_back(&add_thread("stage").runner());
  }
  for (size_t i = 0; i <= options.stages; ++i) {
    const LaneOptions lane{.mode = options.mode.value_or(QueueMode::blocking)};
    lanes.push_back(&lanes_.emplace_back(std::to_string(i), lane, threads_[i].bell(),
                                         threads_[(i + 1) % runners.size()].bell()));
  }

  add<Generator>(threads_[0], options, lanes_[0]);
  for (size_t i = 1; i <= options.stages; ++i) {
    add<Relay>(threads_[i], options.cycles, lanes_[i - 1], lanes_[i]);
  }
  add<Collector>(options.ring ? threads_.front() : threads_.back(), options.cycles, lanes_.back(),
                 items_, latency_ns_);
  if (!options.mode) {
    Stage& stage = add_thread("manager");
    add<Manager>(stage, "bench", runners, lanes, options.controller, stage.bell());
  }
  for (Stage& thread : threads_) thread.runner().start();
}

Line::~Line() {
  for (Stage& thread : threads_) thread.runner().stop();
  for (Stage& thread : threads_) thread.runner().join();
}

Tally Line::tally() const {
  return {Clock::now(), static_cast<double>(std::clock()) / CLOCKS_PER_SEC, items_.get(),
          latency_ns_.get()};
}

}  // namespace swell::bench
