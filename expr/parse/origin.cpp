#include "expr/parse/origin.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/utf8.hpp"

namespace swell::expr {
namespace {

// An excerpt of a long line shows so many characters on each side of the mistake's start.
constexpr size_t excerpt_reach = 60;

}  // namespace

Origin::Origin(std::string key, const std::string& text, Externals externals)
    : key_(std::move(key)),
      text_(std::make_shared<const std::string>(text)),
      externals_(std::make_shared<const Externals>(std::move(externals))) {}

Origin Origin::of_script(std::string file, const std::string& text, Externals externals) {
  Origin origin(std::move(file), text, std::move(externals));
  std::vector<size_t> starts{0};
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) starts.push_back(i + 1);
  }
  origin.line_starts_ = std::make_shared<const std::vector<size_t>>(std::move(starts));
  return origin;
}

size_t Origin::line_of(Text where) const {
  const size_t offset = spanning(text(), where.substr(0, 0)).size();
  return static_cast<size_t>(std::ranges::upper_bound(*line_starts_, offset) -
                             line_starts_->begin());
}

std::string Origin::excerpt(Text where) const {
  const size_t line = line_of(where);
  const size_t offset = spanning(text(), where.substr(0, 0)).size();
  const Text before = text().substr(0, offset).substr((*line_starts_)[line - 1]);
  const Text rest = text().substr(offset, text().find_first_of("\r\n", offset) - offset);
  const Text lead = before.substr(before.size() - suffix_bytes(before, excerpt_reach));
  const Text tail = rest.substr(0, prefix_bytes(rest, excerpt_reach));
  const std::string shown = (lead.size() < before.size() ? "..." : "") + on_one_line(lead);
  const size_t carets = display_width(on_one_line(tail.substr(0, where.size())));
  const std::string number = std::to_string(line);
  return fmt::format("  {} | {}{}{}\n  {:{}} | {:{}}{:^<{}}", number, shown, on_one_line(tail),
                     tail.size() < rest.size() ? "..." : "", "", number.size(), "",
                     display_width(shown), "", std::max<size_t>(carets, 1));
}

void Origin::refuse(Text where, const std::string& problem, const std::string& advice) const {
  throw error(where, problem, advice);
}

void Origin::lacks(Text where, const std::string& feature, const std::string& hint) const {
  refuse(where, feature + " is not supported", hint);
}

QueryError Origin::error(Text where, const std::string& problem, const std::string& advice) const {
  if (is_script()) {
    return QueryError::located(fmt::format("{}: line {}: {}: {}\n{}", key_, line_of(where), problem,
                                           advice, excerpt(where)));
  }
  const size_t position = count_characters(spanning(text(), where.substr(0, 0))) + 1;
  return {key_, problem + " at character " + std::to_string(position) + ": " + advice};
}

}  // namespace swell::expr
