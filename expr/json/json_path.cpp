#include "expr/json/json_path.hpp"

#include <algorithm>

#include "data/suggestion.hpp"
#include "expr/evaluate/operation.hpp"

namespace swell::expr {

namespace {

Text take_until(Text& rest, Text marks) {
  const Text taken = rest.substr(0, rest.find_first_of(marks));
  rest.remove_prefix(taken.size());
  return taken;
}

bool skip_mark(Text& rest, Text mark) {
  if (!rest.starts_with(mark)) return false;
  rest.remove_prefix(mark.size());
  return true;
}

}  // namespace

JsonPath::Step JsonPath::path_step(Text& rest) {
  const Text start = rest;
  if (skip_mark(rest, "[*]")) return {.wildcard = JsonView::Kind::array};
  if (skip_mark(rest, "[")) {
    if (rest.starts_with("#-")) rest.remove_prefix(1);
    const auto index = parse_int64(take_until(rest, "]"));
    if (index && skip_mark(rest, "]")) return {.index = index};
  } else if (skip_mark(rest, ".\"")) {
    const Text key = take_until(rest, "\"");
    if (skip_mark(rest, "\"")) return {std::string(key)};
  } else if (skip_mark(rest, ".")) {
    const Text key = take_until(rest, ".[");
    if (key == "*") return {.wildcard = JsonView::Kind::object};
    if (!key.empty() && key != "**") return {std::string(key)};
  }
  throw Fault("a bad JSON path (at " + quote(start) +
              R"(, expected .key, ."key", [0], [-1], [*] or .*))");
}

JsonPath::Step JsonPath::pointer_step(Text& rest) {
  rest.remove_prefix(1);
  std::string key(take_until(rest, "/"));
  for (size_t at = key.find('~'); at < key.size() - 1 && at != key.npos; at = key.find('~', at + 1))
    key.replace(at, 2, key[at + 1] == '1' ? "/" : "~");
  return {key, std::ranges::all_of(key, is_digit) ? parse_int64(key) : std::nullopt};
}

void JsonPath::read(Text text) {
  if (text == text_) return;
  text_.clear();
  steps_.clear();
  Text rest = text;
  const bool is_path = skip_mark(rest, "$");
  if (!is_path && !rest.empty() && !rest.starts_with('/'))
    steps_.push_back({std::string(std::exchange(rest, {}))});
  try {
    while (!rest.empty()) steps_.push_back(is_path ? path_step(rest) : pointer_step(rest));
  } catch (const Fault&) {
    steps_.clear();
    throw;
  }
  has_wildcard_ =
      std::ranges::any_of(steps_, [](const Step& step) { return !step.key && !step.index; });
  text_ = text;
}

}  // namespace swell::expr
