// How a value of any type is written.
#pragma once

#include <string>

#include "data/data_type.hpp"
#include "data/datum.hpp"

namespace swell {

enum class Spelling {
  sink,  // 1 for a float, and ISO 8601 for a timestamp. A list or struct is JSON.
  cast,  // As DuckDB casts to text: 1.0, 2024-03-10 05:00:00, [a, b] and {'n': 1}.
};

// With no quotes or escapes around it. `value` is not null.
void append_value(std::string& out, DataType type, const Datum& value, Spelling spelling);
// As a JSON value.
void append_json(std::string& out, DataType type, const Datum& value, Spelling spelling);

// For an error message.
std::string describe(DataType type, const Datum& value);

}  // namespace swell
