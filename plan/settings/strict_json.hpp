// Parses configuration: comments are allowed, but not a repeated key or nesting past the limit.
#pragma once

#include <string_view>

#include "plan/settings/document.hpp"

namespace swell {

// Throws UsageError, with the line and column or the JSON path.
Json parse_strict_json(std::string_view text);

}  // namespace swell
