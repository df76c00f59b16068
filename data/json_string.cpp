#include "data/json_string.hpp"

#include <cstdint>
#include <cstring>

namespace swell {
namespace {

bool needs_escape(char c) { return static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\'; }

// How many bytes at the start need none.
size_t count_plain(std::string_view text) {
  constexpr uint64_t ones = 0x0101'0101'0101'0101;
  const auto any_below = [](uint64_t word, uint64_t limit) {
    return ((word - ones * limit) & ~word & (ones << 7)) != 0;
  };
  size_t count = 0;
  for (uint64_t word = 0; count + sizeof word <= text.size(); count += sizeof word) {
    std::memcpy(&word, text.data() + count, sizeof word);
    if (any_below(word, ' ') || any_below(word ^ (ones * '"'), 1) ||
        any_below(word ^ (ones * '\\'), 1))
      break;
  }
  while (count < text.size() && !needs_escape(text[count])) ++count;
  return count;
}

void append_escape(std::string& out, char c) {
  constexpr std::string_view with_short_form = "\"\\\b\f\n\r\t";
  constexpr std::string_view short_forms = "\"\\bfnrt";
  constexpr std::string_view hex = "0123456789abcdef";
  out += '\\';
  if (const size_t at = with_short_form.find(c); at != std::string_view::npos) {
    out += short_forms[at];
  } else {
    out += c < 16 ? "u000" : "u001";
    out += hex[static_cast<size_t>(c % 16)];
  }
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for (;;) {
    const size_t plain = count_plain(text);
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    append_escape(out, text[plain]);
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

}  // namespace swell
