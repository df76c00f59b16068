#include "format/cell/json_mending.hpp"

#include "format/bytes/characters.hpp"
#include "format/cell/cell.hpp"

namespace swell {

namespace {

constexpr size_t escape_bytes = 6;

// True if the text starts with \uD, and then one of `digits`.
bool starts_with_surrogate(std::string_view text, std::string_view digits) {
  return text.size() >= escape_bytes && (text.starts_with("\\ud") || text.starts_with("\\uD")) &&
         digits.find(text[3]) != digits.npos;
}

// Each of these appends what the text starts with, and gives its length there.

size_t mend_escape(std::string_view text, std::string& mended) {
  const bool is_high = starts_with_surrogate(text, "89abAB");
  const bool is_pair = is_high && starts_with_surrogate(text.substr(escape_bytes), "cdefCDEF");
  if (!is_pair && (is_high || starts_with_surrogate(text, "cdefCDEF"))) {
    mended += "\\ufffd";
    return escape_bytes;
  }
  const std::string_view escape = text.substr(0, is_pair ? 2 * escape_bytes : 2);
  mended += escape;
  return escape.size();
}

size_t mend_word(std::string_view text, std::string& mended) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n,:{}[]\"", 1));
  mended += spells_non_finite(word) ? "null" : word;
  return word.size();
}

}  // namespace

bool mend_json(std::string_view row, std::string& mended) {
  mended.clear();
  bool in_string = false;
  for (size_t at = row.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
       at < row.size();) {
    const char c = row[at];
    if (in_string && c == '\\') {
      at += mend_escape(row.substr(at), mended);
    } else if (!in_string && std::string_view("+-NnIi").find(c) != row.npos) {
      at += mend_word(row.substr(at), mended);
    } else {
      in_string ^= c == '"';
      mended += row[at++];
    }
  }
  return mended != row;
}

}  // namespace swell
