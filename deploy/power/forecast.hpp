// Predictions for a run's nodes at several clocks, as `swell predict` and a report give them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "deploy/power/model.hpp"
#include "plan/settings/setting.hpp"

namespace swell {

// The work of each node in a run's stats. `ghz`, if given, takes the place of their clocks. Throws
// UsageError.
std::map<std::string, Work> work_in_stats(const Setting& stats, std::optional<double> ghz = {});

// The profile's, or else the measured clock and some that are slower.
std::vector<double> usual_clocks(double measured_ghz, const std::optional<Profile>& profile);

// {"ghz", "stalled", "clocks": [...], "best": {...}}; docs/reference/power.md lists the keys. Where
// stalls were not counted, each clock has `bounds` in place of its figures. Throws UsageError.
Json forecast(const Work& work, std::span<const double> clocks,
              const std::optional<Profile>& profile);

}  // namespace swell
