#include "operators/input/characters.hpp"

#include <simdjson.h>

namespace swell {

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace swell
