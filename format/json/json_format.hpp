// JSON Lines. Reading also takes one array of objects, or objects that are spread over lines.
#pragma once

#include "format/core/format.hpp"

namespace swell {

FormatPtr make_json_format();

}  // namespace swell
