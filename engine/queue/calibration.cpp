#include "engine/queue/calibration.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "engine/queue/lane.hpp"
#include "engine/run/runner.hpp"

namespace swell {
namespace {

constexpr size_t items = 1000;
constexpr Duration gap = std::chrono::microseconds(200);  // For the consumer to run dry.

struct Timings {
  Duration push;
  Duration pop;
  Duration delivery;
};

Duration median(std::vector<Duration>& times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// A blocking pop costs the CPU time of sleeping and waking, and a nonblocking one just itself.
void consume(Lane<Instant>& lane, Doorbell& bell, Timings& timings) {
  const bool blocking = lane.mode() == QueueMode::blocking;
  std::vector<Duration> pops;
  std::vector<Duration> deliveries;
  for (WakeSet wakes; pops.size() < items;) {
    const Duration cpu_before = thread_cpu_time();
    for (bell.clear(); lane.arm_for_item(wakes); bell.clear()) {
      blocking ? bell.sleep(never) : std::this_thread::yield();
    }
    const Instant start = Clock::now();
    const Instant pushed = lane.pop();
    lane.release();
    pops.push_back(blocking ? thread_cpu_time() - cpu_before : Clock::now() - start);
    deliveries.push_back(start - pushed);
  }
  timings.pop = median(pops);
  timings.delivery = median(deliveries);
}

void produce(Lane<Instant>& lane, Timings& timings) {
  std::vector<Duration> pushes(items);
  for (Duration& push : pushes) {
    for (const Instant next = Clock::now() + gap; Clock::now() < next;) std::this_thread::yield();
    const Instant start = Clock::now();
    lane.push(start, 0);
    lane.publish();
    push = Clock::now() - start;
  }
  timings.push = median(pushes);
}

// Left alone, the kernel would run both ends on one core, where a wake is far quicker than under
// load. With only one to use, this does nothing.
void move_to_core(int which) {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  for (size_t core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores) && which-- != 0) CPU_CLR(core, &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
}

Timings time_lane(QueueMode mode) {
  Doorbell producer_bell;
  Doorbell consumer_bell;
  Lane<Instant> lane("calibration", {.mode = mode, .items = items}, producer_bell, consumer_bell);
  Timings timings{};
  std::jthread consumer([&] {
    move_to_core(0);
    consume(lane, consumer_bell, timings);
  });
  std::jthread([&] {
    move_to_core(1);
    produce(lane, timings);
  }).join();
  consumer.join();
  return timings;
}

}  // namespace

QueueCosts calibrate_queues() {
  const Timings blocking = time_lane(QueueMode::blocking);
  const Timings nonblocking = time_lane(QueueMode::nonblocking);
  return {blocking.push, nonblocking.push, blocking.pop, nonblocking.pop, blocking.delivery};
}

}  // namespace swell
