// TUMBLE, HOP and SESSION.
#include <nlohmann/json.hpp>

#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "plan/clauses/window_clause.hpp"
#include "query/sql/resolve/resolver.hpp"

namespace swell::sql {

// The `window` of a JSON query has the rules, so the arguments are spelt as its keys.
Window Resolver::window_of(const FromItem::Windowed& call, Text text) {
  const auto spelt = [this](const Syntax& written) {
    const auto given = constant(written, TypeId::interval, "such as INTERVAL '5' MINUTE");
    const Interval length = given ? std::get<Interval>(*given) : Interval{};
    if (length.months != 0 && (length.days != 0 || length.ns != 0))
      origin_.refuse(written.text, "both months and days", "give a window's length in only one");
    if (length.months != 0) return std::to_string(length.months) + "mo";
    // Weeks start on Monday, and seven days on any day.
    if (expr::lower(written.text).find("week") != std::string::npos && length.ns == 0 &&
        length.days % 7 == 0)
      return std::to_string(length.days / 7) + "w";
    const Duration duration(saturated(length.length() < 0 ? -length.length() : length.length()));
    return (length.length() < 0 ? "-" : "") + spell_duration(duration);
  };
  Json keys = {{"type", call.function == "tumble" ? "tumbling"
                        : call.function == "hop"  ? "sliding"
                                                  : "session"}};
  keys[call.function == "session" ? "gap" : "size"] = spelt(call.lengths.back());
  if (call.function == "hop") keys["every"] = spelt(call.lengths[0]);
  if (call.offset) keys["offset"] = spelt(*call.offset);
  if (call.timezone) {
    if (call.timezone->kind != Syntax::Kind::string)
      origin_.refuse(call.timezone->text, "bad time zone", "expected such as 'Europe/Oslo'");
    keys["timezone"] = call.timezone->name;
  }
  try {
    const Setting window(Document::of("", keys));
    window_type().check(window);
    return read_window(window);
  } catch (const UsageError& error) {
    origin_.refuse(text, "bad window", std::string(error.what()).substr(2));
  } catch (const QueryError& error) {
    origin_.refuse(text, "bad window", error.what());
  }
}

Rows Resolver::windowed(const FromItem::Windowed& call, Text text, const Scope* outer) {
  Rows rows = from(*call.input, outer);
  Computed computed(algebra_);
  const auto column_for = [&](const Syntax& written) {
    Syntax given = value(written, {rows});
    prepare(given, rows.relation, "the arguments of a window");
    return computed.id_for(given);
  };
  AssignWindows step{window_of(call, text), column(column_for(call.time), call.time.text),
                     algebra_.new_column("window_start"), algebra_.new_column("window_end")};
  for (const Syntax& key : call.partition_by) step.keys.push_back(column_for(key));
  other_bound_[step.start] = step.end;
  other_bound_[step.end] = step.start;

  // The bounds of earlier windows give way to these.
  std::erase_if(rows.columns, [](const Visible& column) {
    const std::string name = expr::lower(column.name);
    return name == "window_start" || name == "window_end";
  });
  const std::string table = call.input->alias ? expr::lower(call.input->alias->name) : "";
  for (const ColumnId bound : {step.start, step.end})
    rows.columns.push_back({table, algebra_.name_of(bound), column(bound, text)});
  rows.relation = algebra_.add(std::move(step), {computed.over(rows.relation, at(text))}, at(text));
  return rows;
}

}  // namespace swell::sql
