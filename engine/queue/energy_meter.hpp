// The energy that has been used: RAPL's count where it can be read, and else this process's CPU
// time.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace swell {

// class/powercap in sysfs, unless SWELL_POWERCAP names another place.
std::filesystem::path powercap_folder();

class EnergyMeter {
 public:
  // RAPL's counters wrap, and a longer gap between readings might hide a whole turn.
  static constexpr std::chrono::seconds longest_gap{60};

  // RAPL is used only if every package can be read, since a part of the sum would mislead.
  explicit EnergyMeter(const std::filesystem::path& powercap = powercap_folder());

  bool has_rapl() const { return !packages_.empty(); }
  const char* source() const { return has_rapl() ? "rapl" : "cpu-time"; }

  // Joules of all packages since the meter was made, or CPU-seconds. Nothing if a counter cannot
  // be read just now.
  std::optional<double> read();

 private:
  struct Package {
    std::filesystem::path counter;
    uint64_t range;
    uint64_t last;
  };

  std::vector<Package> packages_;
  uint64_t microjoules_ = 0;
};

}  // namespace swell
