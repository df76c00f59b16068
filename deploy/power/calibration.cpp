#include "deploy/power/calibration.hpp"

#include <thread>

#include "deploy/machine/saved_costs.hpp"
#include "deploy/power/cpufreq.hpp"
#include "engine/queue/energy_meter.hpp"
#include "plan/settings/files.hpp"
#include "transport/core/instant.hpp"

namespace swell {
namespace {

constexpr Duration clock_settles = std::chrono::milliseconds(50);
constexpr Duration power_sample = std::chrono::milliseconds(400);

double watts_while(EnergyMeter& meter, bool is_busy) {
  const Instant start = Clock::now();
  const auto before = meter.read();
  while (Clock::now() < start + power_sample) {
    if (!is_busy) std::this_thread::sleep_until(start + power_sample);
  }
  const auto after = meter.read();
  if (!before || !after) throw std::runtime_error("RAPL's counters can no longer be read");
  return (*after - *before) / to_seconds(Clock::now() - start);
}

}  // namespace

std::string calibration_trouble() {
  if (!cpufreq_trouble().empty()) return "it needs cpufreq";
  return EnergyMeter().has_rapl() ? "" : "it needs RAPL";
}

void calibrate_processor() {
  HeldClocks held;
  EnergyMeter meter;
  std::vector<PowerSample> samples;
  for (const double ghz : held.clocks()) {
    held.set(ghz);
    std::this_thread::sleep_for(clock_settles);
    samples.push_back({ghz, watts_while(meter, false), watts_while(meter, true)});
  }
  replace_file(saved_profile_path(), to_json(fit_profile(samples)).dump(2) + "\n");
}

std::filesystem::path saved_profile_path() { return machine_file("processor", ".json"); }

std::optional<Profile> saved_profile() {
  std::error_code none;
  return exists(saved_profile_path(), none) ? std::optional(read_profile(saved_profile_path()))
                                            : std::nullopt;
}

}  // namespace swell
