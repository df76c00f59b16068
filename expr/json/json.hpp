// What casts need to know about JSON. Its functions are found through the registry.
#pragma once

#include "expr/evaluate/operation.hpp"

namespace swell::expr {

// True for one well-formed value, nested no deeper than the limit.
bool is_json(Text text);

// Where text is wanted: a JSON string gives its characters, and any other value its JSON.
Operation json_as_text();

}  // namespace swell::expr
