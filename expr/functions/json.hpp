// What casts need to know about the text of a JSON value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>

#include "data/utf8.hpp"

namespace swell::expr {

using JsonScalar = std::variant<std::nullptr_t, bool, int64_t, double, Text>;

// Nothing for an array, an object or bad JSON. A string lasts until this thread's next call.
std::optional<JsonScalar> read_json_scalar(Text text);

// True for one well-formed value, nested no deeper than the limit.
bool is_json(Text text);

}  // namespace swell::expr
