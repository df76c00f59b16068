// What a measurement was made on, and with.
#pragma once

#include "plan/settings/document.hpp"

namespace swell {

Json describe_machine();
// They include a hash of the program, since two builds of one version may differ in speed.
Json describe_versions();

}  // namespace swell
