// Measures this machine's processor profile, and keeps it for later runs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "deploy/power/profile.hpp"

namespace swell {

// Why it cannot be measured here. Empty if it can.
std::string calibration_trouble();

// Sets each clock in turn, for about a second, and saves the result. Throws std::runtime_error.
void calibrate_processor();

std::filesystem::path saved_profile_path();
// Throws UsageError if the file is there and is wrong.
std::optional<Profile> saved_profile();

}  // namespace swell
