#include "engine/data/json_string.hpp"

#include <algorithm>

namespace swell {
namespace {

bool needs_escape(unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }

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
    const auto plain = static_cast<size_t>(std::ranges::find_if(text, needs_escape) - text.begin());
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    append_escape(out, text[plain]);
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

}  // namespace swell
