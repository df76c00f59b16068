#include "data/zone.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "data/error.hpp"
#include "data/suggestion.hpp"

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

}  // namespace

cctz::time_zone zone_named(const std::string& name, const std::string& key) {
  // A path, or `localtime`, would mean another zone on each host.
  const bool is_name =
      name[0] >= 'A' && name[0] <= 'Z' && name.find_first_of(".:") == std::string::npos;
  if (cctz::time_zone zone; is_name && cctz::load_time_zone(name, &zone)) return zone;
  const std::vector<std::string> names = zone_names();
  const std::string advice = names.empty() ? "install the package tzdata" : suggest(name, names);
  throw QueryError(
      key,
      "unknown time zone " + quote(name) + "; " +
          (advice.starts_with("expected") ? "expected a name such as 'America/New_York'" : advice));
}

}  // namespace swell
