// The spellings of dates and times that are recognised with no format: docs/reference/formats.md
// lists them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "data/time_text.hpp"

namespace swell {

// The same fields in ISO 8601. Whether there is such a day or hour is for its parser to say.
std::optional<std::string> usual_time_as_iso(std::string_view text, DateOrder order);

}  // namespace swell
