#include "engine/queue/lane.hpp"

#include <array>
#include <latch>

#include "engine/queue/outlet.hpp"
#include "engine/run/runner.hpp"
#include "tests/catch.hpp"

namespace swell {
namespace {

struct Bells {
  Doorbell producer;
  Doorbell consumer;
  WakeSet wakes;
};

TEST_CASE_METHOD(Bells, "a lane is bounded by count and by weight") {
  Lane<int> lane("lane", {.items = 2, .weight = 100}, producer, consumer);
  const size_t weight = GENERATE(0, 100);
  int pushed = 0;
  for (; lane.has_room(); ++pushed) {
    lane.push(pushed, weight);
    CHECK(lane.has_item() == (pushed > 0));
    lane.publish();
  }
  CHECK(pushed == (weight == 0 ? 2 : 1));
  REQUIRE(lane.has_item());
  CHECK(lane.pop() == 0);
  CHECK_FALSE(lane.has_room());
  lane.release();
  CHECK(lane.has_room());
}

TEST_CASE_METHOD(Bells,
                 "a blocking lane rings an end that waits, and a nonblocking one is spun on") {
  const QueueMode mode = GENERATE(QueueMode::blocking, QueueMode::nonblocking);
  Lane<int> lane("lane", {.mode = mode}, producer, consumer);
  CHECK(lane.arm_for_item(wakes));
  lane.push(1, 0);
  lane.publish();
  CHECK(consumer.rung() == (mode == QueueMode::blocking));
  CHECK(wakes.spin == (mode == QueueMode::nonblocking));
  CHECK_FALSE(lane.arm_for_item(wakes));
}

TEST_CASE_METHOD(Bells, "a step moves half a lane, so that the other end has the other half") {
  Lane<int> lane("lane", {.items = 8, .weight = 80}, producer, consumer);
  const size_t weight = GENERATE(1, 20);
  for (int step = 0; step < 2; ++step) {
    while (lane.has_room()) lane.push(0, weight);
    lane.publish();
  }
  while (lane.has_item()) lane.pop();
  lane.release();
  CHECK(lane.has_item());
  CHECK(lane.traffic().pushes == 2);
  CHECK(lane.traffic().pops == 1);
  CHECK(lane.traffic().weight == (weight == 1 ? 4 : 40));
}

constexpr uint64_t items = 200'000;
constexpr uint64_t flips_an_item = 15;

class Producer final : public Agent {
 public:
  bool step(Instant /*now*/) override {
    const uint64_t first = next_;
    while (next_ < items && out.has_room()) {
      out.push(next_++, 1);
      out.push(next_++, 1);  // This second item may have to wait in the backlog.
    }
    return out.publish() || next_ != first;
  }
  bool arm(WakeSet& wakes) override {
    const Armed armed = out.arm(wakes);
    return armed == Armed::open ? next_ == items : armed == Armed::waiting;
  }

  Outlet<uint64_t> out;

 private:
  uint64_t next_ = 0;
};

class Consumer final : public Agent {
 public:
  explicit Consumer(Lane<uint64_t>& lane) : lane_(lane) {}

  bool step(Instant /*now*/) override {
    const uint64_t first = seen;
    while (lane_.has_item()) {
      if (lane_.pop() != seen) ++out_of_order;
      if (++seen == items) done.count_down();
    }
    lane_.release();
    return seen != first;
  }
  bool arm(WakeSet& wakes) override { return lane_.arm_for_item(wakes); }

  uint64_t seen = 0;
  uint64_t out_of_order = 0;
  std::latch done{1};

 private:
  Lane<uint64_t>& lane_;
};

TEST_CASE_METHOD(Bells, "no item or wake-up is lost between real threads") {
  const bool flipping = GENERATE(false, true);
  Lane<uint64_t> lane("lane", {.items = 5}, producer, consumer);
  Producer source;
  source.out.connect(lane);
  Consumer sink(lane);
  {
    Runner upstream("producer", source, producer, {});
    Runner downstream("consumer", sink, consumer, {});
    upstream.start();
    downstream.start();
    // It keeps pace with the items, and lets them pass in every mode between its bursts of flips.
    constexpr std::array modes{QueueMode::nonblocking, QueueMode::blocking, QueueMode::backoff,
                               QueueMode::blocking};
    for (uint64_t flips = 0; flipping && flips < flips_an_item * items;) {
      if (flips <= flips_an_item * lane.traffic().weight) {
        lane.set_mode(modes[flips++ % modes.size()]);
      } else {
        std::this_thread::yield();
      }
    }
    sink.done.wait();
  }
  CHECK(sink.seen == items);
  CHECK(sink.out_of_order == 0);
  CHECK(lane.switches() == (flipping ? flips_an_item * items : 0));
}

}  // namespace
}  // namespace swell
