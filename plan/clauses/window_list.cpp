#include "plan/clauses/window_list.hpp"

#include "data/limits.hpp"
#include "expr/bind/compiler.hpp"
#include "expr/functions/function.hpp"
#include "expr/parse/frame_parser.hpp"
#include "plan/clauses/aggregate_list.hpp"
#include "plan/clauses/frame_clause.hpp"

namespace swell {
namespace {

struct WindowSignature {
  Text name;
  Text parameters;
  size_t least;
  size_t most;
  WindowCall::Kind kind;
};

constexpr auto window_signatures = std::to_array<WindowSignature>({
    {"row_number", "", 0, 0, WindowCall::Kind::row_number},
    {"rank", "", 0, 0, WindowCall::Kind::rank},
    {"dense_rank", "", 0, 0, WindowCall::Kind::dense_rank},
    {"first_value", "x", 1, 1, WindowCall::Kind::first_value},
    {"last_value", "x", 1, 1, WindowCall::Kind::last_value},
    {"lag", "x[, rows[, default]]", 1, 3, WindowCall::Kind::first_value},
    {"lead", "x[, rows[, default]]", 1, 3, WindowCall::Kind::first_value},
});

void check_arguments(const expr::Syntax& call, const WindowSignature& signature,
                     const expr::Origin& origin) {
  const bool has_modifier =
      call.value.index() != 0 || std::ranges::any_of(call.operands, [](const expr::Syntax& each) {
        return each.kind == expr::Syntax::Kind::filter || each.kind == expr::Syntax::Kind::ordering;
      });
  if (has_modifier || call.operands.size() < signature.least ||
      call.operands.size() > signature.most)
    origin.refuse(call.text, "wrong arguments",
                  fmt::format("expected {}({})", signature.name, signature.parameters));
}

}  // namespace

void read_calls(const std::vector<WindowCall>& calls, ColumnUse& use) {
  for (const WindowCall& call : calls) {
    use.read(call.arguments());
    for (const FrameBound& bound : call.frame) use.read(bound.limit);
  }
}

bool is_window_function(Text name) {
  return std::ranges::count(window_signatures, name, &WindowSignature::name) > 0;
}

WindowList::WindowList(std::vector<Selected> select) : items_(std::move(select)) {
  for (auto& [origin, item, path] : items_) {
    if (!item.expression) continue;
    if (!item.alias && item.expression->kind != expr::Syntax::Kind::column)
      item.alias = item.expression->text;
    lift(*item.expression, origin);
  }
  check_functions(items_);
  if (calls_.empty())
    throw QueryError("select",
                     "it has no window function; add such as lag(x) or sum(x), or use a map");
}

void WindowList::lift(expr::Syntax& syntax, const expr::Origin& origin) {
  const auto* signature = std::ranges::find(window_signatures, syntax.name, &WindowSignature::name);
  const bool is_listed = signature != window_signatures.end();
  if (syntax.kind != expr::Syntax::Kind::call || (!is_listed && !expr::is_aggregate(syntax.name))) {
    for (expr::Syntax& operand : syntax.operands) lift(operand, origin);
    return;
  }
  expr::Syntax frame = expr::usual_frame(syntax.text);
  if (!syntax.operands.empty() && syntax.operands.back().kind == expr::Syntax::Kind::frame) {
    frame = std::move(syntax.operands.back());
    syntax.operands.pop_back();
  }
  for (const expr::Syntax& operand : syntax.operands) expr::check_functions(operand, origin);
  if (is_listed) check_arguments(syntax, *signature, origin);

  // As in SQL, ranks and shifts see the whole partition whatever their frame.
  if (!is_listed) {
    syntax = add({WindowCall::Kind::aggregate, {origin, syntax}, frame}, syntax.text);
  } else if (signature->most == 0) {
    syntax = add({signature->kind, {origin, {}}, expr::usual_frame(syntax.text)}, syntax.text);
  } else if (signature->most == 1) {
    syntax = add({signature->kind, {origin, syntax.operands[0]}, frame}, syntax.text);
  } else {
    syntax = lift_shift(syntax, origin);
  }
}

// `lag` or `lead`. A default is if(lag(true), lag(x), default), which also settles its type.
expr::Syntax WindowList::lift_shift(const expr::Syntax& call, const expr::Origin& origin) {
  using Kind = expr::Syntax::Kind;
  expr::Syntax rows{.kind = Kind::integer, .text = call.text, .value = int64_t{1}};
  if (call.operands.size() > 1) rows = call.operands[1];
  auto* count = std::get_if<int64_t>(&rows.value);
  if (!count || *count == INT64_MIN)
    origin.refuse(rows.text, "bad offset", "expected a whole number");
  const std::string direction = (call.name == "lag") == (*count >= 0) ? "preceding" : "following";
  *count = std::abs(*count);
  const expr::Syntax frame{Kind::frame, call.text,    "rows",
                           {},          {rows, rows}, {direction, direction}};
  const auto shift = [&](const expr::Syntax& value) {
    return add({WindowCall::Kind::first_value, {origin, value}, frame}, call.text);
  };
  if (call.operands.size() < 3) return shift(call.operands[0]);
  return {.kind = Kind::call,
          .text = call.text,
          .name = "if",
          .operands = {shift({.kind = Kind::boolean, .text = call.text, .value = true}),
                       shift(call.operands[0]), call.operands[2]}};
}

expr::Syntax WindowList::add(Call call, Text text) {
  const expr::Origin& origin = call.what.origin;
  if (calls_.size() == max_columns)
    origin.refuse(text, "too many window functions", "the limit is " + std::to_string(max_columns));
  look_ahead({origin, call.frame}, ahead_);
  calls_.push_back(std::move(call));
  return {expr::Syntax::Kind::column, text, {}, int64_t{std::ssize(calls_) - 1}};
}

std::vector<WindowCall> WindowList::bind_calls(const OverClause& clause) const {
  const expr::Scope scope(clause.input);
  std::vector<WindowCall> bound;
  for (const auto& [kind, what, frame] : calls_) {
    WindowCall& call =
        bound.emplace_back(WindowCall{kind, bind_frame({what.origin, frame}, clause)});
    if (kind == WindowCall::Kind::aggregate) call.aggregate.emplace(what, scope);
    if (kind == WindowCall::Kind::first_value || kind == WindowCall::Kind::last_value)
      call.value = expr::BoundExpression::value(what, scope);
  }
  return bound;
}

std::vector<Selected> WindowList::items_over(const std::vector<WindowCall>& calls,
                                             Schema& results) const {
  std::vector<DataType> types(calls.size());
  std::ranges::transform(calls, types.begin(), &WindowCall::type);
  return point_at_results(items_, types, results);
}

}  // namespace swell
