// A processor profile: the voltage and the idle power at each clock.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "plan/settings/document.hpp"

namespace swell {

struct OperatingPoint {
  double ghz;
  double volts;  // Only their ratios matter.
  double idle_watts;
};

struct Profile {
  std::vector<OperatingPoint> clocks;     // Slowest first. There is at least one.
  std::optional<double> core_watts = {};  // What one busy core adds, at the fastest clock.

  // Throws UsageError if the profile does not list the clock.
  OperatingPoint at(double ghz) const;
  // For a measured mean, which may lie between two clocks. Throws UsageError if it lies outside.
  OperatingPoint around(double ghz) const;
};

// The machine's power at one clock, with no core busy and with one.
struct PowerSample {
  double ghz;
  double idle_watts;
  double busy_watts;
};

// A busy core adds power in proportion to f * V^2, which gives the volts, with 1 for the fastest
// clock. Throws std::runtime_error if a busy core added nothing.
Profile fit_profile(std::span<const PowerSample> samples);

// Throws UsageError.
Profile read_profile(const std::filesystem::path& file);
Json to_json(const Profile& profile);

}  // namespace swell
