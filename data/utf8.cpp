#include "data/utf8.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <utf8proc.h>

namespace swell::expr {
namespace {

// The first code point, or a negative number if the text does not start with one.
utf8proc_int32_t decode(Text text, size_t& bytes) {
  utf8proc_int32_t point = -1;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &point);
  bytes = length > 0 ? static_cast<size_t>(length) : 1;
  return point;
}

// `first` is the first ASCII letter of the case that is to go.
void append_recased(std::string& out, Text text, char first, decltype(utf8proc_tolower) recase) {
  for (size_t bytes = 0; !text.empty(); text.remove_prefix(bytes)) {
    bytes = 1;
    const char c = text[0];
    const utf8proc_int32_t point = (c & 0x80) != 0 ? decode(text, bytes) : -1;
    if (point < 0) {
      out += c >= first && c < first + 26 ? static_cast<char>(c ^ 0x20) : c;
    } else {
      std::array<char, 4> encoded{};
      auto* to = reinterpret_cast<utf8proc_uint8_t*>(encoded.data());
      out.append(encoded.data(), static_cast<size_t>(utf8proc_encode_char(recase(point), to)));
    }
  }
}

}  // namespace

size_t count_characters(Text text) {
  if (text.empty()) return 0;
  return text.size() - static_cast<size_t>(std::ranges::count_if(text.substr(1), is_continuation));
}

size_t prefix_bytes(Text text, size_t characters) {
  size_t end = 0;
  for (; characters > 0 && end < text.size(); --characters) {
    ++end;
    while (end < text.size() && is_continuation(text[end])) ++end;
  }
  return end;
}

size_t suffix_bytes(Text text, size_t characters) {
  size_t begin = text.size();
  for (; characters > 0 && begin > 0; --characters) {
    --begin;
    while (begin > 0 && is_continuation(text[begin])) --begin;
  }
  return text.size() - begin;
}

std::string on_one_line(Text text) {
  std::string shown;
  for (size_t bytes = 0; !text.empty(); text.remove_prefix(bytes)) {
    const utf8proc_int32_t point = decode(text, bytes);
    if (point == '\t') {
      shown += ' ';
    } else if (point >= 0 && point < ' ') {
      shown += {'\xe2', '\x90', static_cast<char>(0x80 + point)};
    } else {
      shown += point < 0 || (point >= 0x7f && point < 0xa0) ? "\ufffd" : text.substr(0, bytes);
    }
  }
  return shown;
}

size_t display_width(Text text) {
  size_t cells = 0;
  for (size_t bytes = 0; !text.empty(); text.remove_prefix(bytes))
    cells += static_cast<size_t>(utf8proc_charwidth(decode(text, bytes)));
  return cells;
}

size_t valid_bytes(Text text) {
  size_t valid = 0;
  for (size_t bytes = 0; valid < text.size() && decode(text.substr(valid), bytes) >= 0;)
    valid += bytes;
  return valid;
}

size_t search(Text text, Text part, size_t from) {
  if (from + part.size() > text.size()) return Text::npos;
  if (part.empty()) return from;
  if (part.size() == 1) return text.find(part[0], from);
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found ? static_cast<size_t>(static_cast<const char*>(found) - text.data()) : Text::npos;
}

void append_reversed(std::string& out, Text text) {
  size_t end = out.size() + text.size();
  out.resize(end);
  if (std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; }))
    return static_cast<void>(std::ranges::reverse_copy(text, &out[end - text.size()]));
  utf8proc_int32_t state = 0;
  utf8proc_int32_t before = -1;
  for (size_t start = 0, at = 0, bytes = 0; start < text.size(); at += bytes) {
    const utf8proc_int32_t point = at < text.size() ? decode(text.substr(at), bytes) : -1;
    if (before < 0 || point < 0 || utf8proc_grapheme_break_stateful(before, point, &state)) {
      text.copy(&out[end -= at - start], at - start, start);
      start = at;
    }
    before = point;
  }
}

bool is_blank(Text character) {
  if (character.size() == 1) return character[0] == ' ';
  size_t bytes = 0;
  const utf8proc_int32_t point = decode(character, bytes);
  return point >= 0 && utf8proc_category(point) == UTF8PROC_CATEGORY_ZS;
}

void append_lower(std::string& out, Text text) { append_recased(out, text, 'A', utf8proc_tolower); }

void append_upper(std::string& out, Text text) { append_recased(out, text, 'a', utf8proc_toupper); }

std::string lower(Text text) {
  std::string lowered;
  append_lower(lowered, text);
  return lowered;
}

}  // namespace swell::expr
