// What some measured work would take at another clock, after Spiliopoulos, Keramidas, Kaxiras and
// Efstathiou. A stall on memory lasts the same time at any clock, and the other cycles scale.
#pragma once

#include <optional>
#include <vector>

#include "deploy/power/profile.hpp"

namespace swell {

// How many times as long work takes at `to_ghz`, when that share of its cycles stalled at `ghz`.
constexpr double slowdown(double stalled, double ghz, double to_ghz) {
  return (1 - stalled) * ghz / to_ghz + stalled;
}

struct ThreadWork {
  double cpu_seconds;
  std::optional<double> stalled = {};  // A share of its cycles.
  double sleeps = 0;
};

// What a node did in some time.
struct Work {
  double seconds;
  double ghz;
  std::vector<ThreadWork> threads;
  double cores = 1;
  std::optional<double> joules = {};

  bool knows_stalls() const;
  // With that share for each thread whose own is not known.
  Work assuming(double stalled) const;
};

struct Prediction {
  double ghz;
  // The time that the work alone takes: the busiest thread's, or all threads' on the node's cores.
  double seconds;
  std::optional<double> joules;
  bool keeps_up;  // The clock bears the load that was measured, with some time to spare.

  // Energy times the time to that power: 1 for EDP, and 2 for ED^2P.
  std::optional<double> cost(int power_of_time) const;
};

// The work must know its stalls. There are joules only with a profile, which must then have both
// clocks, and with the work's joules or the profile's `core_watts`. Throws UsageError.
Prediction predict(const Work& work, double ghz, const std::optional<Profile>& profile);

}  // namespace swell
