// Time zones, by their names in the system's database.
#pragma once

#include <cctz/time_zone.h>

#include <string>

namespace swell {

// Throws QueryError, which blames the setting `key`.
cctz::time_zone zone_named(const std::string& name, const std::string& key);

// How far the zone's clock is ahead of UTC at that second since 1970.
inline int64_t offset_seconds(const cctz::time_zone& zone, int64_t second) {
  return zone.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(second))).offset;
}

// When the zone's clock reads that second since 1970: never, once or twice.
inline cctz::time_zone::civil_lookup find_reading(const cctz::time_zone& zone, int64_t second) {
  return zone.lookup(cctz::civil_second(1970) + second);
}

}  // namespace swell
