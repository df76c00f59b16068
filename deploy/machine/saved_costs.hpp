// The queue costs that `swell info --calibrate` measured, in the user's cache folder.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/queue/calibration.hpp"

namespace swell {

// It is named for the host, since a cluster may share home folders. Empty if there is no home.
std::filesystem::path saved_costs_path();

// Nothing if there are none. A file that cannot be used also gives a warning.
std::optional<QueueCosts> load_costs();

// Throws std::runtime_error.
void save_costs(const QueueCosts& costs);

// In the user's cache folder, and named after this host too. Empty if there is no such folder.
std::filesystem::path machine_file(const std::string& name, const char* extension);

}  // namespace swell
