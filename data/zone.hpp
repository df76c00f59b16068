// Time zones, by their names in the system's database or by a fixed offset such as +05:30.
#pragma once

#include <cctz/time_zone.h>

#include <string>

#include "data/time_sequence.hpp"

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

// The time of that reading of the zone's clock. One that came twice is the first, unless the
// `sequence` of times before it says otherwise.
Moment time_of_reading(const cctz::time_zone& zone, Moment reading, TimeSequence* sequence);
// The same, at which the zone had that abbreviation.
std::optional<Moment> time_of_reading(const cctz::time_zone& zone, Moment reading,
                                      Text abbreviation);

}  // namespace swell
