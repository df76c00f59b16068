#include "deploy/power/governor.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/catch.hpp"

namespace swell {
namespace {

std::vector<double> simulated_clocks() { return {1.0, 1.5, 2.0, 2.5, 3.0}; }
constexpr double simulated_budget = 0.002;

// One thread, which serves batches as they come at random. A batch takes 300,000 cycles and 20 us
// of stalls, on average.
struct Processor {
  struct Interval {
    Work work;
    double mean_latency;
  };

  Interval run(double batches_a_second, double ghz) {
    constexpr double seconds = 10;
    constexpr double stall = 20e-6;
    const double service = 300e3 / (ghz * 1e9) + stall;
    ThreadWork thread{0, knows_stalls ? std::optional(stall / service) : std::nullopt};
    double waited = 0;
    double batches = 0;
    for (double now = 0; now < seconds; ++batches) {
      const double gap =
          std::min(std::exponential_distribution(batches_a_second)(random), seconds - now);
      thread.cpu_seconds += std::min(gap, backlog);
      thread.sleeps += gap > backlog ? 1 : 0;
      backlog = std::max(0.0, backlog - gap) + std::exponential_distribution(1 / service)(random);
      waited += backlog;
      now += gap;
    }
    return {{seconds, ghz, {thread}}, waited / batches};
  }

  bool knows_stalls = true;
  std::mt19937 random{1};
  double backlog = 0;  // In seconds.
};

// By trying each.
double slowest_that_holds(double load) {
  const std::vector<double> clocks = simulated_clocks();
  return *std::ranges::find_if(clocks, [&](double ghz) {
    return Processor().run(load, ghz).mean_latency <= simulated_budget;
  });
}

TEST_CASE("keep_up settles within five intervals on the slowest clock that holds the budget") {
  const Governor governor{GovernorGoal::keep_up, simulated_clocks(), simulated_budget};
  Processor processor{.knows_stalls = GENERATE(true, false)};
  double ghz = 3;
  std::vector<double> settled;
  for (const double load : {500, 3300, 4600, 1000, 5800, 6900, 3300, 10}) {
    CAPTURE(load, processor.knows_stalls);
    settled.push_back(slowest_that_holds(load));
    for (int interval = 0; interval < 9; ++interval) {
      const auto [work, latency] = processor.run(load, ghz);
      if (interval >= 5) CHECK((ghz == settled.back() && latency <= simulated_budget));
      ghz = governor.choose(work);
    }
  }
  CHECK(settled == std::vector{1.0, 1.5, 2.0, 1.0, 2.5, 3.0, 1.5, 1.0});
}

TEST_CASE("keep_up works off a burst at the fastest clock, and slows down again") {
  const Governor governor{GovernorGoal::keep_up, simulated_clocks(), simulated_budget};
  Processor processor;
  double ghz = governor.choose(processor.run(12'000, 1).work);
  REQUIRE(processor.backlog > 10);
  while (processor.backlog > 1) {
    CHECK(ghz == 3);
    ghz = governor.choose(processor.run(1000, ghz).work);
  }
  for (int interval = 0; interval < 2; ++interval)
    ghz = governor.choose(processor.run(1000, ghz).work);
  CHECK(ghz == 1);
  CHECK(processor.run(1000, ghz).mean_latency <= simulated_budget);
}

TEST_CASE("edp slows down work that stalls, and no live query to where it falls behind") {
  const Profile profile{{{1, 0.8, 5}, {2, 1.0, 10}}, 20};
  Governor governor{GovernorGoal::edp, {1, 2}, 0.02, false, profile};
  const auto flat_out = [](double stalled) { return Work{1, 2, {{1, stalled}}}; };
  // EDP is 30 at 2 GHz, and 11.4 T^2 at 1 GHz; ED^2P has T^3.
  CHECK(governor.choose(flat_out(0.1)) == 2);
  CHECK(governor.choose(flat_out(0.5)) == 1);
  governor.goal = GovernorGoal::ed2p;
  CHECK(governor.choose(flat_out(0.5)) == 2);
  CHECK(governor.choose(flat_out(0.9)) == 1);
  governor.is_live = true;
  CHECK(governor.choose(flat_out(0.9)) == 2);
}

}  // namespace
}  // namespace swell
