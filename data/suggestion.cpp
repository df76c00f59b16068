#include "data/suggestion.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include <fmt/format.h>
#include <utf8proc.h>

#include "data/ascii.hpp"

namespace swell {
namespace {

constexpr size_t max_quoted_bytes = 80;
constexpr size_t max_listed = 24;

bool same_letter(char a, char b) { return ascii_lower(a) == ascii_lower(b); }

// Insertions, deletions, changes and swaps of neighbours, with letter case ignored.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> table((a.size() + 1) * (b.size() + 1));
  const auto at = [&](size_t i, size_t j) -> size_t& { return table[i * (b.size() + 1) + j]; };
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        at(i, j) = i + j;
        continue;
      }
      at(i, j) = std::min({at(i - 1, j) + 1, at(i, j - 1) + 1,
                           at(i - 1, j - 1) + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        at(i, j) = std::min(at(i, j), at(i - 2, j - 2) + 1);
      }
    }
  }
  return table.back();
}

const std::string* nearest(std::string_view name, std::span<const std::string> valid) {
  name = name.substr(0, max_quoted_bytes);
  const std::string* best = nullptr;
  size_t least = (name.size() + 1) / 3 + 1;
  for (const std::string& candidate : valid) {
    const size_t distance =
        edit_distance(name, std::string_view(candidate).substr(0, max_quoted_bytes));
    if (distance < least) {
      least = distance;
      best = &candidate;
    }
  }
  if (best || name.size() < 3) return best;
  const auto holder = std::ranges::find_if(valid, [&](const std::string& candidate) {
    return !std::ranges::search(candidate, name, same_letter).empty();
  });
  return holder == valid.end() ? nullptr : &*holder;
}

}  // namespace

std::string quote(std::string_view text) {
  std::string quoted = "'";
  while (!text.empty() && quoted.size() <= max_quoted_bytes) {
    utf8proc_int32_t point = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         static_cast<utf8proc_ssize_t>(text.size()), &point);
    const bool plain = length > 0 && utf8proc_category(point) != UTF8PROC_CATEGORY_CC;
    const size_t taken = plain ? static_cast<size_t>(length) : 1;
    if (plain) {
      quoted += text.substr(0, taken);
    } else {
      quoted += text[0] == '\n' ? "\\n" : fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    }
    text.remove_prefix(taken);
  }
  return quoted + (text.empty() ? "'" : "...'");
}

std::string suggest(std::string_view name, std::span<const std::string> valid) {
  if (valid.empty()) return "there are none";
  if (const std::string* near = nearest(name, valid)) return "did you mean " + quote(*near) + "?";
  std::string list = valid.size() == 1 ? "expected " : "expected one of ";
  for (size_t i = 0; i < std::min(valid.size(), max_listed); ++i) {
    list += (i > 0 ? ", " : "") + quote(valid[i]);
  }
  if (valid.size() > max_listed) list += fmt::format(" and {} more", valid.size() - max_listed);
  return list;
}

}  // namespace swell
