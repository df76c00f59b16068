#include "plan/clauses/frame_clause.hpp"

namespace swell {
namespace {

using expr::Syntax;

// In rows or nanoseconds, as far as it is one of those.
int64_t length_of_offset(const Syntax& offset) {
  if (const auto* interval = std::get_if<Interval>(&offset.value))
    return saturated(interval->length());
  return offset.kind == Syntax::Kind::integer ? std::get<int64_t>(offset.value) : 0;
}

void check_offset(const Syntax& offset, bool in_rows, const expr::Origin& origin) {
  const auto* interval = std::get_if<Interval>(&offset.value);
  const bool is_length =
      offset.kind == Syntax::Kind::decimal || (interval && offset.operands.empty());
  const bool is_negative = length_of_offset(offset) < 0 || offset.name.starts_with('-');
  if ((offset.kind != Syntax::Kind::integer && (in_rows || !is_length)) || is_negative) {
    origin.refuse(offset.text, "bad offset",
                  in_rows ? "expected a whole number, 0 or more"
                          : "expected a number or an INTERVAL, 0 or more");
  }
  if (interval && interval->months != 0)
    origin.refuse(offset.text, "a frame of months", "they differ in length, so give it in days");
}

// The key of the order, and the same moved by the offset, in one type.
expr::BoundExpressions limit_of(const expr::Expression& frame, size_t end,
                                const OverClause& clause) {
  const Syntax& offset = frame.syntax.operands[end];
  const expr::BoundExpression& by = clause.by.values[0];
  const auto column = by.as_column();
  if (!column)
    frame.origin.refuse(offset.text, "a RANGE of an expression",
                        "compute the key in a map, and give its name in `by`");
  const Syntax key{Syntax::Kind::column, offset.text, std::string(by.text()),
                   expr::ColumnSlot{*column, by.type()}};
  const bool falls = (frame.syntax.names[end] == "preceding") != clause.by.orders[0].descending;
  const Syntax moved{.kind = Syntax::Kind::arithmetic,
                     .text = frame.syntax.text,
                     .operands = {key, offset},
                     .names = {falls ? "-" : "+"}};
  const expr::Scope scope(clause.input);
  const auto both = expr::BoundExpression::comparable(
      {{{frame.origin, key}, {frame.origin, moved}}}, {&scope, &scope});
  return {both.begin(), both.end()};
}

FrameBound bind_bound(const expr::Expression& frame, size_t end, const OverClause& clause) {
  using enum FrameBound::Kind;
  const Syntax& offset = frame.syntax.operands[end];
  const std::string& direction = frame.syntax.names[end];
  const bool in_rows = frame.syntax.name == "rows";
  if (direction == "current") return {in_rows ? rows : peers};
  if (offset.kind == Syntax::Kind::null) return {unbounded};
  const int64_t length = length_of_offset(offset) * (direction == "preceding" ? -1 : 1);
  if (in_rows) return {rows, length};

  if (clause.by.values.size() != (clause.by_time ? 0 : 1))
    frame.origin.refuse(offset.text, "a RANGE with an offset",
                        "it needs an order of one key: event time alone, or one key of `by`");
  if (!clause.by_time) return {value, 0, limit_of(frame, end, clause)};
  if (offset.kind != Syntax::Kind::interval)
    frame.origin.refuse(offset.text, "a RANGE of a number, in an order of time",
                        "write such as INTERVAL '5' SECOND, or ROWS");
  return {time, length};
}

}  // namespace

void look_ahead(const expr::Expression& frame, Lookahead& ahead) {
  const bool in_rows = frame.syntax.name == "rows";
  for (size_t end = 0; end < 2; ++end) {
    const Syntax& offset = frame.syntax.operands[end];
    const bool has_offset = offset.kind != Syntax::Kind::null;
    if (has_offset) check_offset(offset, in_rows, frame.origin);
    if (frame.syntax.names[end] != "following") continue;
    ahead.needs_the_end |= !has_offset;
    if (in_rows) ahead.rows = std::max(ahead.rows, length_of_offset(offset));
    if (!in_rows) ahead.time = std::max(ahead.time, Duration(length_of_offset(offset)));
  }
}

std::array<FrameBound, 2> bind_frame(const expr::Expression& frame, const OverClause& clause) {
  return {bind_bound(frame, 0, clause), bind_bound(frame, 1, clause)};
}

}  // namespace swell
