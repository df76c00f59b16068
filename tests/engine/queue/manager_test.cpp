#include "engine/queue/manager.hpp"

#include <array>

#include "tests/catch.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;

struct Idle final : Agent {
  bool step(Instant /*now*/) override { return false; }
  bool arm(WakeSet& /*wakes*/) override { return true; }
};

// Two threads and their manager, stepped by hand.
struct Managed {
  // Both threads work for a second, in which 100,000 steps pass this much each.
  void work(size_t weight) {
    for (int i = 0; i < 100'000; ++i) {
      lane.push(0, weight);
      lane.publish();
      lane.has_item();
      lane.pop();
      lane.release();
    }
    producer.step(now += 1s);
    consumer.step(now);
    manager.step(now);
  }

  void rest(Duration time) {
    producer.prepare_to_wait(now);
    consumer.prepare_to_wait(now);
    manager.step(now += time);
  }

  Instant next_look() {
    WakeSet wakes;
    REQUIRE(manager.arm(wakes));
    return wakes.arrival;
  }

  Idle idle;
  std::array<Doorbell, 3> bells;
  Runner producer{"producer", idle, bells[0], {}};
  Runner consumer{"consumer", idle, bells[1], {}};
  Lane<int> lane{"lane", {}, bells[0], bells[1]};
  Manager manager{"test",   {&producer, &consumer},  {&lane}, {.terms = {1e6}, .cores = 2},
                  bells[2], EnergyMeter("/dev/null")};
  Instant now{};
};

TEST_CASE_METHOD(Managed, "the manager sleeps until work stirs it, and switches a lane both ways") {
  CHECK(next_look() == never);
  work(1);
  CHECK_FALSE(bells[2].rung());
  work(1);
  CHECK(bells[2].rung());
  CHECK(next_look() == now + 1s);

  work(1);
  CHECK(lane.mode() == QueueMode::nonblocking);
  CHECK(next_look() == now + 20ms);
  const bool gains = GENERATE(true, false);
  work(gains ? 2 : 1);
  CHECK(lane.mode() == (gains ? QueueMode::nonblocking : QueueMode::blocking));
  CHECK(lane.rollbacks() == (gains ? 0 : 1));

  rest(20ms);
  CHECK(lane.mode() == QueueMode::blocking);
  CHECK(lane.switches() == 2);
  rest(1s);
  CHECK(next_look() == never);
}

}  // namespace
}  // namespace swell
