// Characters and letter case in UTF-8. Text is not validated before it gets here, so a character is
// any byte with the continuation bytes after it, and what cannot be decoded is left as it is.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "data/layout.hpp"
#include "data/spelling.hpp"

namespace swell::expr {

using swell::Text;

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_continuation(char c) { return (c & 0xc0) == 0x80; }

size_t count_characters(Text text);
// The bytes in the first or last `characters` characters, or in all if there are fewer.
size_t prefix_bytes(Text text, size_t characters);
size_t suffix_bytes(Text text, size_t characters);

// Characters as a reader sees them, such as a letter with its accents, in the reverse order.
void append_reversed(std::string& out, Text text);

// Unlike Text::find, takes linear time whatever the text.
size_t search(Text text, Text part, size_t from = 0);

// True for one character of Unicode's category of space separators.
bool is_blank(Text character);

// The text as a terminal may safely be given it: a control character becomes its picture, such as
// U+240A for a line feed, a tab a space, and what cannot be decoded U+FFFD.
std::string on_one_line(Text text);
// The cells that such a text takes on a terminal.
size_t display_width(Text text);
// The bytes before the first that is not UTF-8.
size_t valid_bytes(Text text);

void append_lower(std::string& out, Text text);
void append_upper(std::string& out, Text text);
std::string lower(Text text);

}  // namespace swell::expr
