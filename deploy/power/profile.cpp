#include "deploy/power/profile.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "plan/settings/setting.hpp"

namespace swell {
namespace {

bool is_same_clock(double a, double b) { return std::abs(a - b) <= 0.003 * b; }

[[noreturn]] void refuse_clock(const Profile& profile, double ghz) {
  std::string listed;
  for (const OperatingPoint& point : profile.clocks)
    listed += fmt::format("{}{:g}", listed.empty() ? "" : ", ", point.ghz);
  throw UsageError(fmt::format("the profile has no clock of {:g} GHz; it has {}", ghz, listed));
}

}  // namespace

OperatingPoint Profile::at(double ghz) const {
  const auto nearest = std::ranges::min_element(
      clocks, {}, [ghz](const OperatingPoint& point) { return std::abs(point.ghz - ghz); });
  if (!is_same_clock(ghz, nearest->ghz)) refuse_clock(*this, ghz);
  return {ghz, nearest->volts, nearest->idle_watts};
}

OperatingPoint Profile::around(double ghz) const {
  constexpr double tolerance = 1.05;
  if (ghz * tolerance < clocks.front().ghz || ghz > clocks.back().ghz * tolerance)
    refuse_clock(*this, ghz);
  const auto above = std::ranges::lower_bound(clocks, ghz, {}, &OperatingPoint::ghz);
  const OperatingPoint& high = above == clocks.end() ? clocks.back() : *above;
  const OperatingPoint& low = above == clocks.begin() ? high : *std::prev(above);
  const double share = &low == &high ? 0 : (ghz - low.ghz) / (high.ghz - low.ghz);
  return {ghz, std::lerp(low.volts, high.volts, share),
          std::lerp(low.idle_watts, high.idle_watts, share)};
}

Profile fit_profile(std::span<const PowerSample> samples) {
  const PowerSample& top = samples.back();
  Profile profile{{}, top.busy_watts - top.idle_watts};
  for (const auto& [ghz, idle_watts, busy_watts] : samples) {
    if (busy_watts <= idle_watts || *profile.core_watts <= 0)
      throw std::runtime_error(
          "a busy core added no power, so other work may be running; try again on a quiet machine");
    const double volts =
        std::sqrt((busy_watts - idle_watts) / ghz / (*profile.core_watts / top.ghz));
    profile.clocks.push_back({ghz, volts, idle_watts});
  }
  return profile;
}

Profile read_profile(const std::filesystem::path& file) {
  const Document document(file);
  const Setting root(document);
  root.allow({"clocks", "core_watts"});
  Profile profile;
  for (const Setting& clock : root["clocks"].items()) {
    clock.allow({"ghz", "volts", "idle_watts"});
    const OperatingPoint point{clock["ghz"].number(0.01, 100), clock["volts"].number(0.001, 100),
                               clock["idle_watts"].number(0, 1e6)};
    if (std::ranges::any_of(profile.clocks, [&](const OperatingPoint& other) {
          return is_same_clock(point.ghz, other.ghz);
        }))
      clock["ghz"].refuse("this clock is listed twice");
    profile.clocks.push_back(point);
  }
  std::ranges::sort(profile.clocks, {}, &OperatingPoint::ghz);
  if (root["core_watts"]) profile.core_watts = root["core_watts"].number(0, 1e6);
  return profile;
}

Json to_json(const Profile& profile) {
  Json json = {{"clocks", Json::array()}};
  for (const auto& [ghz, volts, idle_watts] : profile.clocks)
    json["clocks"].push_back({{"ghz", ghz}, {"volts", volts}, {"idle_watts", idle_watts}});
  if (profile.core_watts) json["core_watts"] = *profile.core_watts;
  return json;
}

}  // namespace swell
