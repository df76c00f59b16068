#include "data/zone.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "data/time_format.hpp"

namespace swell {
namespace {

std::vector<std::string> zone_names() {
  const std::filesystem::path folder = "/usr/share/zoneinfo";
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, ignored)) {
    const std::string name = entry.path().lexically_relative(folder);
    if (entry.is_regular_file(ignored) && name[0] <= 'Z') names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Moment at_second(Moment reading, int64_t second) {
  return Moment::after(reading.days,
                       reading.ns + (second - reading.epoch_seconds()) * ns_per_second);
}

}  // namespace

Moment time_of_reading(const cctz::time_zone& zone, Moment reading, TimeSequence* sequence) {
  const auto found = find_reading(zone, reading.epoch_seconds());
  const int64_t first = found.pre.time_since_epoch().count();
  const int64_t last = std::max(found.pre, found.post).time_since_epoch().count();
  const Moment time = at_second(reading, sequence ? sequence->choose(first, last) : first);
  return time.days > last_day ? reading : time;  // The end of time is the same in every zone.
}

std::optional<Moment> time_of_reading(const cctz::time_zone& zone, Moment reading,
                                      Text abbreviation) {
  const auto found = find_reading(zone, reading.epoch_seconds());
  for (const auto time : {found.pre, found.post}) {
    if (zone.lookup(time).abbr == abbreviation)
      return at_second(reading, time.time_since_epoch().count());
  }
  return std::nullopt;
}

cctz::time_zone zone_named(const std::string& name, const std::string& key) {
  if (name.starts_with('+') || name.starts_with('-')) {
    const auto midnight = TimeFormat("%z", TimeFormat::Use::posix).parse(name, 1970);
    const int64_t offset = midnight ? -midnight->moment.epoch_seconds() : INT64_MAX;
    if (offset > -86'400 && offset < 86'400) return cctz::fixed_time_zone(cctz::seconds(offset));
  }
  // A path, or `localtime`, would mean another zone on each host.
  const bool is_name =
      name[0] >= 'A' && name[0] <= 'Z' && name.find_first_of(".:") == std::string::npos;
  if (cctz::time_zone zone; is_name && cctz::load_time_zone(name, &zone)) return zone;
  const std::vector<std::string> names = zone_names();
  const std::string advice = names.empty() ? "install the package tzdata" : suggest(name, names);
  throw QueryError(
      key, "unknown time zone " + quote(name) + "; " +
               (advice.starts_with("expected")
                    ? "expected a name such as 'America/New_York', or an offset such as '+05:30'"
                    : advice));
}

}  // namespace swell
