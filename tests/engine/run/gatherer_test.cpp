#include "engine/run/gatherer.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "tests/catch.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;

// A thread with some inputs, on which a row arrives every `gap`.
struct Thread {
  struct Input {
    Gatherer::Inlet& inlet;
    Duration gap;
    Instant next;
    double row_share = 1e-3;
    Duration longest_wait = {};
    std::vector<Duration> news = {};
  };

  Input& add(Duration gap, Duration phase = {}) {
    return inputs.emplace_back(Input{gatherer.add_inlet(), gap, now + phase});
  }

  Instant next_wake() const {
    Instant wake = never;
    for (const Input& in : inputs) {
      wake = std::min(wake, in.inlet.is_shut() ? in.inlet.reopening() : in.next);
    }
    return wake;
  }

  void step() {
    gatherer.begin_step(now);
    for (Input& in : inputs) {
      if (in.inlet.is_shut()) continue;
      double share = 0;
      for (; in.next <= now; in.next += in.gap, share += in.row_share) {
        in.longest_wait = std::max(in.longest_wait, now - in.next);
      }
      fullest = std::max(fullest, share);
      in.inlet.took(share, true);
    }
    gatherer.end_step(now);
    for (Input& in : inputs) {
      if (const auto held = in.inlet.news()) in.news.push_back(*held);
    }
  }

  // Gives the number of wakes.
  int run_for(Duration time) {
    const Instant end = now + time;
    int wakes = 0;
    for (; next_wake() < end; ++wakes) {
      now = std::max(now, next_wake());
      step();
    }
    now = end;
    return wakes;
  }

  Gatherer gatherer{20ms};
  std::deque<Input> inputs;
  Instant now{};
  double fullest = 0;
};

TEST_CASE_METHOD(Thread, "a steady stream comes in waves within the budget, and says so once") {
  const Duration gap = GENERATE(20us, 1000us, 7000us);
  add(gap).row_share = 1e-4;
  run_for(100ms);
  CHECK(run_for(18s) == 1000);
  CHECK(inputs[0].longest_wait <= 18ms);
  CHECK(inputs[0].news == std::vector<Duration>{20ms});
}

TEST_CASE_METHOD(Thread, "a stream too thin to gather is never held") {
  const Duration gap = GENERATE(10ms, 19ms, 1000ms);
  add(gap);
  CHECK(run_for(100 * gap) == 100);
  CHECK(inputs[0].longest_wait == 0ms);
  CHECK(inputs[0].news.empty());
}

TEST_CASE_METHOD(Thread, "a rate that hovers at the threshold does not flap") {
  add(1ms);
  for (int i = 0; i < 50; ++i) {
    inputs[0].gap = i % 2 == 0 ? 5ms : 18ms;
    run_for(200ms);
  }
  CHECK(inputs[0].news.size() == 1);
}

TEST_CASE_METHOD(Thread, "a burst does not leave a thin stream in waves") {
  add(1ms);
  run_for(100ms);
  inputs[0].gap = 40ms;
  run_for(400ms);
  CHECK(run_for(4s) == 100);
}

TEST_CASE_METHOD(Thread, "in a silence the timer stops, and the next row goes at once") {
  add(1ms);
  run_for(1s);
  inputs[0].next = never;
  CHECK(run_for(1h) <= 4);
  CHECK(next_wake() == never);
  CHECK(inputs[0].news == std::vector<Duration>{20ms, 0ms});
  inputs[0].next = now;
  CHECK(next_wake() == now);
}

TEST_CASE_METHOD(Thread, "the sleep shortens as the buffer fills, down to none, and recovers") {
  add(1ms).row_share = 0.01;
  run_for(1s);
  inputs[0].gap = 100us;
  run_for(100ms);
  fullest = 0;
  CHECK(std::abs(run_for(1s) - 200) <= 5);
  CHECK(fullest < 0.55);

  inputs[0].row_share = 0.5;
  run_for(100ms);
  CHECK(run_for(1s) == 10'000);

  inputs[0].row_share = 0.01;
  inputs[0].gap = 1ms;
  run_for(100ms);
  CHECK(run_for(18s) == 1000);
  CHECK(inputs[0].news.size() == 1);
}

TEST_CASE_METHOD(Thread, "many thin streams that are out of phase are gathered together") {
  for (int i = 0; i < 50; ++i) add(50ms, i * 1ms);
  run_for(100ms);
  CHECK(run_for(18s) == 1000);
}

TEST_CASE_METHOD(Thread, "a stream that was held upstream gets only what is left of the budget") {
  const Duration held = GENERATE(12ms, 20ms, 60ms);
  add(1ms).inlet.set_held_upstream(held);
  add(1ms);
  run_for(1s);
  CHECK(inputs[0].longest_wait <= std::max<Duration>(20ms - held, 0ms));
  CHECK(inputs[0].news.back() == std::max<Duration>(held, 20ms));
  CHECK(inputs[1].longest_wait >= (held < 20ms ? 5ms : 14ms));
}

TEST_CASE_METHOD(Thread, "nothing is held once the run is stopping") {
  add(1ms);
  run_for(1s);
  REQUIRE(inputs[0].inlet.is_shut());
  gatherer.cancel();
  step();
  CHECK(run_for(100ms) == 99);
}

}  // namespace
}  // namespace swell
