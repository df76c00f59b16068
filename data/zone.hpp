// Time zones, by their names in the system's database.
#pragma once

#include <cctz/time_zone.h>

#include <string>

namespace swell {

// Throws QueryError, which blames the setting `key`.
cctz::time_zone zone_named(const std::string& name, const std::string& key);

}  // namespace swell
