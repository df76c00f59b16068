#include "expr/functions/strings.hpp"

#include <algorithm>
#include <utility>

#include "expr/functions/function.hpp"

namespace swell::expr {
namespace {

Vector concatenate(const Call& call) {
  const uint8_t* valid = joint_validity(call);
  Text* values = call.work.filled(call.rows, Text());
  for (size_t row = 0; row < call.rows; ++row) {
    if (valid && valid[row] == 0) continue;
    size_t bytes = 0;
    for (const Vector& part : call.arguments) bytes += part.at<Text>(row).size();
    check_length(bytes, row);
    call.work.charge(bytes);
    char* end = call.work.allocate<char>(bytes);
    values[row] = {end, bytes};
    for (const Vector& part : call.arguments) end = std::ranges::copy(part.at<Text>(row), end).out;
  }
  return {.values = values, .valid = valid};
}

template <void (*Append)(std::string&, Text)>
NewText recase(Text text) {
  std::string& out = blank_draft();
  Append(out, text);
  return {out};
}

Text trim(Text text, auto unwanted) {
  while (!text.empty() && unwanted(text.substr(0, prefix_bytes(text, 1)))) {
    text.remove_prefix(prefix_bytes(text, 1));
  }
  while (!text.empty() && unwanted(text.substr(text.size() - suffix_bytes(text, 1)))) {
    text.remove_suffix(suffix_bytes(text, 1));
  }
  return text;
}

Text trim_blanks(Text text) { return trim(text, is_blank); }

Text trim_characters(Text text, Text characters) {
  return trim(text, [&](Text character) { return search(characters, character) != Text::npos; });
}

// `start` counts from 1, or back from the end if negative. A negative `length` reaches backwards.
Text substring(Text text, int64_t start, int64_t length) {
  const __int128_t from =
      start < 0 ? start + static_cast<int64_t>(count_characters(text)) : start - 1;
  const auto within = [&](__int128_t place) {
    return static_cast<size_t>(std::clamp<__int128_t>(place, 0, text.size()));
  };
  const size_t first = within(std::min(from, from + length));
  const size_t end = within(std::max(from, from + length));
  text.remove_prefix(prefix_bytes(text, first));
  return text.substr(0, prefix_bytes(text, end - first));
}

Text substring_to_end(Text text, int64_t start) {
  return substring(text, std::max<int64_t>(start, -INT32_MAX), INT64_MAX);
}

NewText replace(Text text, Text old, Text replacement) {
  if (old.empty()) return {text};
  std::string& out = blank_draft();
  for (size_t at = search(text, old); at != Text::npos; at = search(text, old)) {
    check_length(out.size());
    out.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + old.size());
  }
  return {out.append(text)};
}

Text split_part(Text text, Text separator, int64_t index) {
  if (separator.empty()) return substring(text, index, 1);
  if (index < 0) {
    index += 2;
    for (size_t at = search(text, separator); at != Text::npos;
         at = search(text, separator, at + separator.size())) {
      ++index;
    }
  }
  if (index < 1) return {};
  for (; index > 1; --index) {
    const size_t at = search(text, separator);
    if (at == Text::npos) return {};
    text.remove_prefix(at + separator.size());
  }
  return text.substr(0, search(text, separator));
}

}  // namespace

Operation concatenation() { return {TypeId::string, concatenate}; }

Functions text_functions() {
  using enum TypeId;
  const auto length = [](Text text) { return static_cast<int64_t>(count_characters(text)); };
  const auto starts_with = [](Text text, Text start) { return text.starts_with(start); };
  const auto contains = [](Text text, Text part) { return search(text, part) != Text::npos; };
  return {
      {"length", {string}, {int64, by_row(length)}},
      {"lower", {string}, {string, by_row(recase<append_lower>)}},
      {"upper", {string}, {string, by_row(recase<append_upper>)}},
      {"trim", {string}, {string, by_row(trim_blanks)}},
      {"trim", {string, string}, {string, by_row(trim_characters)}},
      {"substr", {string, int64}, {string, by_row(substring_to_end)}},
      {"substr", {string, int64, int64}, {string, by_row(substring)}},
      {"replace", {string, string, string}, {string, by_row(replace)}},
      {"split_part", {string, string, int64}, {string, by_row(split_part)}},
      {"starts_with", {string, string}, {boolean, by_row(starts_with)}},
      {"contains", {string, string}, {boolean, by_row(contains)}},
  };
}

}  // namespace swell::expr
