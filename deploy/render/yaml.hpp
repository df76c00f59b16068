// JSON values as YAML. Every string is quoted, so none can be read as anything else.
#pragma once

#include <span>
#include <string>

#include "plan/settings/document.hpp"

namespace swell {

// A document for each. Keys must be plain words.
std::string yaml_of(std::span<const Json> documents);

}  // namespace swell
