// Text for a command that a shell is to read.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "data/ascii.hpp"

namespace swell {

// `text` as one word, for sh, csh and fish alike. It is quoted unless it is a plain name.
inline std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) {
    word +=
        c == '\'' || c == '\\' || c == '!' ? std::string{'\'', '\\', c, '\''} : std::string(1, c);
  }
  return word + "'";
}

}  // namespace swell
