#include "format/bytes/characters.hpp"

#include <simdjson.h>
#include <utf8proc.h>

namespace swell {

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

size_t character_bytes(std::string_view text) {
  utf8proc_int32_t character = 0;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &character);
  return length > 0 ? static_cast<size_t>(length) : 0;
}

std::string as_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const size_t length = character_bytes(text);
    valid += length > 0 ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return valid;
}

}  // namespace swell
