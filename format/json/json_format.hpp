// JSON Lines. Reading also takes one array of objects, or objects that are spread over lines.
#pragma once

#include "format/core/format.hpp"

namespace swell {

// What an array whose items share a type is inferred as.
enum class JsonArrays { json, list };

// `records` has the keys that lead to the array of rows in each document, if there is one.
FormatPtr make_json_format(JsonArrays arrays = JsonArrays::json,
                           std::vector<std::string> records = {});

}  // namespace swell
