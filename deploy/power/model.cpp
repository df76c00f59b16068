#include "deploy/power/model.hpp"

#include <algorithm>
#include <cmath>

namespace swell {
namespace {

// Work that fills this much of its time was held back by the processor, and not by its input.
constexpr double flat_out_share = 0.9;

struct Demand {
  double cpu_seconds = 0;
  double seconds = 0;
};

Demand demand_at(const Work& work, double ghz) {
  Demand demand;
  for (const ThreadWork& thread : work.threads) {
    const double own = thread.cpu_seconds * slowdown(thread.stalled.value(), work.ghz, ghz);
    demand.cpu_seconds += own;
    demand.seconds = std::max({demand.seconds, own, demand.cpu_seconds / work.cores});
  }
  return demand;
}

double switching(const OperatingPoint& point) { return point.ghz * point.volts * point.volts; }

// For each CPU-second, and for each unit of f * V^2.
std::optional<double> dynamic_joules(const Work& work, double cpu_seconds, const Profile& profile) {
  if (!work.joules) {
    if (!profile.core_watts) return std::nullopt;
    return *profile.core_watts / switching(profile.clocks.back());
  }
  const OperatingPoint measured = profile.around(work.ghz);
  const double dynamic = std::max(0.0, *work.joules - measured.idle_watts * work.seconds);
  return cpu_seconds > 0 ? dynamic / switching(measured) / cpu_seconds : 0;
}

}  // namespace

bool Work::knows_stalls() const {
  return std::ranges::all_of(threads,
                             [](const ThreadWork& thread) { return thread.stalled.has_value(); });
}

Work Work::assuming(double stalled) const {
  Work work = *this;
  for (ThreadWork& thread : work.threads) thread.stalled = thread.stalled.value_or(stalled);
  return work;
}

std::optional<double> Prediction::cost(int power_of_time) const {
  return joules ? std::optional(*joules * std::pow(seconds, power_of_time)) : std::nullopt;
}

Prediction predict(const Work& work, double ghz, const std::optional<Profile>& profile) {
  const Demand before = demand_at(work, work.ghz);
  const Demand after = demand_at(work, ghz);
  const double room = std::max(flat_out_share * work.seconds, before.seconds * (1 + 1e-9));
  Prediction prediction{ghz, after.seconds, std::nullopt, after.seconds <= room};
  if (!profile) return prediction;

  const OperatingPoint point = profile->at(ghz);
  // A stream that its input paces lasts as long as before, for as long as the node keeps up.
  const bool is_flat_out = before.seconds > 0 && before.seconds >= flat_out_share * work.seconds;
  const double elapsed = is_flat_out ? work.seconds * after.seconds / before.seconds
                                     : std::max(work.seconds, after.seconds);
  if (const auto dynamic = dynamic_joules(work, before.cpu_seconds, *profile))
    prediction.joules =
        point.idle_watts * elapsed + *dynamic * switching(point) * after.cpu_seconds;
  return prediction;
}

}  // namespace swell
