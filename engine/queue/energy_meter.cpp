#include "engine/queue/energy_meter.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>

#include "engine/run/sysfs.hpp"

namespace swell {
namespace {

// Not a part of one (intel-rapl:0:1), the same again (intel-rapl-mmio:0) or the whole platform.
// AMD's go by the same name.
bool is_package(const std::filesystem::path& zone) {
  const std::string folder = zone.filename().string();
  return folder.starts_with("intel-rapl:") && std::ranges::count(folder, ':') == 1 &&
         read_word<std::string>(zone / "name").value_or("package").starts_with("package");
}

}  // namespace

std::filesystem::path powercap_folder() {
  const char* named = std::getenv("SWELL_POWERCAP");
  return named && *named ? named : sysfs_root() / "class/powercap";
}

EnergyMeter::EnergyMeter(const std::filesystem::path& powercap) {
  std::error_code none;
  for (const auto& entry : std::filesystem::directory_iterator(powercap, none)) {
    const std::filesystem::path& zone = entry.path();
    if (!is_package(zone)) continue;
    const auto range = read_word<uint64_t>(zone / "max_energy_range_uj");
    const auto count = read_word<uint64_t>(zone / "energy_uj");
    if (!range || !count || *count > *range) {
      packages_.clear();
      return;
    }
    packages_.push_back({zone / "energy_uj", *range, *count});
  }
}

std::optional<double> EnergyMeter::read() {
  if (!has_rapl()) return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  for (Package& package : packages_) {
    const auto count = read_word<uint64_t>(package.counter);
    if (!count || *count > package.range) return std::nullopt;
    microjoules_ += *count + (*count < package.last ? package.range : 0) - package.last;
    package.last = *count;
  }
  return static_cast<double>(microjoules_) / 1e6;
}

}  // namespace swell
