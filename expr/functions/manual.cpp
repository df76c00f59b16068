#include "expr/functions/manual.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "expr/functions/function.hpp"

namespace swell::expr {

namespace {

// Names from other systems, and what does their job here.
constexpr auto foreign_names = std::to_array<std::pair<Text, Text>>({
    {"average", "avg(x)"},
    {"collect_list", "list(x)"},
    {"current_timestamp", "now()"},
    {"date_format", "strftime(t, format)"},
    {"date_parse", "strptime(s, format)"},
    {"dense_rank", "the over operator"},
    {"explode", "the unnest operator"},
    {"first_value", "the over operator"},
    {"from_unixtime", "to_timestamp(seconds)"},
    {"get_json_object", "json_extract_string(j, path)"},
    {"iif", "if(condition, a, b)"},
    {"isnull", "x IS NULL"},
    {"json_value", "json_extract_string(j, path)"},
    {"lag", "the over operator"},
    {"last_value", "the over operator"},
    {"lead", "the over operator"},
    {"nvl", "ifnull(a, b)"},
    {"percentile", "quantile_cont(x, fraction)"},
    {"percentile_cont", "quantile_cont(x, fraction)"},
    {"proctime", "a table's column such as received AS arrival_time()"},
    {"rank", "the over operator"},
    {"regexp_like", "regexp_matches(s, pattern)"},
    {"row_number", "the over operator"},
    {"to_char", "strftime(t, format)"},
    {"to_timestamp_ltz", "epoch_ms(milliseconds) or to_timestamp(seconds)"},
    {"unix_timestamp", "epoch(t)"},
    {"unnest", "the unnest operator"},
});

// One character left out, one typed twice, or two swapped. A character that is changed or added
// often makes the name of another function: asinh, lpad, log2.
bool is_slip_for(Text typed, Text name) {
  const auto [in_typed, in_name] = std::ranges::mismatch(typed, name);
  const Text rest(in_typed, typed.end());
  const Text wanted(in_name, name.end());
  if (typed.size() + 1 == name.size())
    return typed.size() >= 4 && rest == wanted.substr(1) && !is_digit(wanted[0]);
  if (typed.size() == name.size() + 1)
    return in_typed != typed.begin() && rest[0] == in_typed[-1] && rest.substr(1) == wanted;
  return typed.size() == name.size() && rest.size() >= 2 && rest[0] == wanted[1] &&
         rest[1] == wanted[0] && rest.substr(2) == wanted.substr(2);
}

std::string in_table(Text text) {
  std::string cell;
  for (const char c : text) cell += c == '|' ? "\\|" : std::string(1, c);
  return cell;
}

}  // namespace

std::string describe_functions(Text part) {
  std::string page;
  Text family;
  for (const Function* function : functions().documented()) {
    const auto holds_part = [&](const std::string& name) { return name.find(part) != name.npos; };
    if (std::ranges::none_of(function->names, holds_part)) continue;
    if (std::exchange(family, function->family) != function->family) {
      page += fmt::format("\n## {}\n\n", family);
      if (function->has(Function::aggregate))
        page += fmt::format("The examples are over the rows `(x, s)`: `{}`.\n\n",
                            aggregate_example_rows);
      page += "| Function | Gives | Example | Result |\n|---|---|---|---|\n";
    }
    page += fmt::format("| `{}{}`", function->names[0], function->parameters);
    for (const std::string& other : std::span(function->names).subspan(1))
      page += ", `" + other + '`';
    page += fmt::format(" | {} | `{}` | `{}` |\n", in_table(function->help),
                        in_table(function->example), in_table(function->answer));
  }
  if (page.empty() || !part.empty()) return page.erase(0, 1);
  return "# Functions\n\nThese have DuckDB's names and answers. A null argument gives null, unless "
         "the entry says otherwise, and an aggregate skips nulls. [Expressions](expressions.md) "
         "has "
         "the operators, and the differences from DuckDB. `swell functions` prints this page.\n" +
         page;
}

std::string advice_on_function(Text unknown) {
  for (const auto& [name, ours] : foreign_names) {
    if (name == unknown) return fmt::format("use {}", ours);
  }
  for (const Function* function : functions().documented()) {
    for (const std::string& name : function->names) {
      if (is_slip_for(unknown, name)) return "did you mean " + quote(name) + "?";
    }
  }
  return "`swell functions` lists those that there are";
}

}  // namespace swell::expr
