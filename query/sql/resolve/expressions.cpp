// The values of a query: their names, their windows, and where each kind of call may stand.
#include <algorithm>

#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "expr/bind/bound_expression.hpp"
#include "expr/bind/compiler.hpp"
#include "expr/functions/function.hpp"
#include "expr/parse/frame_parser.hpp"
#include "plan/clauses/window_list.hpp"
#include "query/sql/resolve/resolver.hpp"

namespace swell::sql {

namespace {

// An alias stands for its expression, so a few aliases can make a huge one.
constexpr size_t max_copied_nodes = 200'000;
constexpr size_t max_value_height = 16 * max_nesting;

size_t count_nodes(const Syntax& value) {
  size_t nodes = 1;
  for (const Syntax& operand : value.operands) nodes += count_nodes(operand);
  return nodes;
}

// (a + b) + c becomes a + b + c, so that GROUP BY knows the two for the same.
void join_runs(Syntax& value) {
  const bool is_run =
      value.kind == Syntax::Kind::arithmetic || value.kind == Syntax::Kind::concatenation;
  if (!is_run || value.operands[0].kind != value.kind) return;
  Syntax run = std::move(value.operands[0]);
  std::move(value.operands.begin() + 1, value.operands.end(), std::back_inserter(run.operands));
  std::ranges::move(value.names, std::back_inserter(run.names));
  replace(value, std::move(run));
}

}  // namespace

bool is_window_call(const Syntax& value) {
  return value.kind == Syntax::Kind::call && !value.operands.empty() &&
         value.operands.back().kind == Syntax::Kind::frame;
}

bool is_aggregate_call(const Syntax& value) {
  return value.kind == Syntax::Kind::call && expr::is_aggregate(value.name) &&
         !is_window_call(value);
}

bool is_unnest_call(const Syntax& value) {
  return value.kind == Syntax::Kind::call && value.name == "unnest";
}

Syntax Resolver::value(const Syntax& written, const Scope& scope) {
  if (written.kind == Syntax::Kind::subquery) return subquery(written, scope);
  if (written.kind == Syntax::Kind::column) {
    Syntax found = scope.find(written, origin_);
    if (found.kind != Syntax::Kind::object) copied_nodes_ += count_nodes(found) - 1;
    if (copied_nodes_ <= max_copied_nodes) return found;
    origin_.refuse(written.text, "the aliases stand for too much",
                   "compute some of them in a subquery");
  }
  Scope inside = scope;
  if (is_aggregate_call(written)) inside.keys = nullptr;
  Syntax resolved{written.kind, written.text, written.name, written.value, {}, written.names};
  for (const Syntax& operand : written.operands) {
    if (operand.kind == Syntax::Kind::frame)
      return window_call(std::move(resolved), operand, scope);
    resolved.operands.push_back(value(operand, inside));
    resolved.height = std::max(resolved.height, resolved.operands.back().height + 1);
  }
  if (resolved.height > max_value_height)
    origin_.refuse(written.text, "too much nesting", "compute a part of it in a subquery");
  join_runs(resolved);
  return resolved;
}

// The frame gains operands: the keys of PARTITION BY, and then the orderings.
Syntax Resolver::window_call(Syntax function, const Syntax& over, const Scope& scope) {
  if (!is_window_function(function.name) && !expr::is_aggregate(function.name)) {
    origin_.refuse(over.text, "OVER after " + quote(function.name),
                   "it follows only an aggregate or a window function");
  }
  const WindowSpec spec = complete_window(
      script_.windows[static_cast<size_t>(std::get<int64_t>(over.value))], scope, 0);
  Syntax frame = spec.frame.value_or(expr::usual_frame(over.text));
  for (const Syntaxes* keys : {&spec.partition_by, &spec.order_by}) {
    for (const Syntax& key : *keys) {
      if (has_node(key, is_window_call))
        origin_.refuse(key.text, "a window function within another", "use a subquery");
      copied_nodes_ += count_nodes(key);
      frame.operands.push_back(value(key, scope));
    }
  }
  function.operands.push_back(std::move(frame));
  for (const Syntax& operand : function.operands)
    function.height = std::max(function.height, operand.height + 1);
  return function;
}

WindowSpec Resolver::complete_window(const WindowSpec& spec, const Scope& scope,
                                     size_t depth) const {
  if (!spec.base) return spec;
  const std::string name = expr::lower(spec.base->name);
  if (!scope.select || !scope.select->windows.contains(name) || depth == max_nesting) {
    origin_.refuse(spec.base->text, "unknown window " + quote(spec.base->name),
                   "define it after HAVING, as in WINDOW w AS (ORDER BY t)");
  }
  WindowSpec whole = complete_window(*scope.select->windows.at(name), scope, depth + 1);
  const bool adds = !spec.order_by.empty() || spec.frame;
  if (!spec.partition_by.empty() || (!spec.order_by.empty() && !whole.order_by.empty()) ||
      (adds && whole.frame)) {
    origin_.refuse(spec.base->text, "this changes the window " + quote(spec.base->name),
                   "it may only add an ORDER BY or a frame that the window lacks");
  }
  if (!spec.order_by.empty()) whole.order_by = spec.order_by;
  if (spec.frame) whole.frame = spec.frame;
  return whole;
}

void Resolver::prepare(Syntax& value, Relation*& rows, const char* clause) {
  const auto refuse = [&](const std::string& what, const char* hint) {
    origin_.refuse(value.text, what + " cannot be in " + clause, hint);
  };
  if (is_window_call(value))
    refuse("a window function", "it goes in the select list, QUALIFY or ORDER BY");
  if (is_aggregate_call(value))
    refuse("an aggregate", "it goes in the select list, HAVING or ORDER BY");
  if (is_unnest_call(value)) refuse("unnest", "put it in FROM, or in a subquery's select list");
  if (value.kind == Syntax::Kind::call && is_window_function(value.name))
    origin_.refuse(value.text, quote(value.name) + " needs a window", "add OVER (...)");
  if (value.kind == Syntax::Kind::call && value.name == "arrival_time") {
    origin_.refuse(value.text, "misplaced arrival_time()",
                   "it is a whole column of CREATE TABLE, as in received AS arrival_time()");
  }
  if (id_of(value) && reads_outer_query(value)) {
    origin_.lacks(value.text, std::string("a column of an outer query in ") + clause,
                  "a subquery may read the query just around it, in its own WHERE");
  }
  for (Syntax& operand : value.operands) prepare(operand, rows, clause);
  if (value.kind == Syntax::Kind::subquery) join_subquery(value, rows);
}

std::optional<Datum> Resolver::constant(const Syntax& written, DataType type, const char* what) {
  const auto varies = [](const Syntax& node) {
    return node.kind == Syntax::Kind::column || node.kind == Syntax::Kind::subquery;
  };
  if (!has_node(written, varies)) {
    expr::check_functions(written, origin_);
    const expr::EvaluatorPtr node =
        expr::Typing(origin_).require(expr::compile(written, origin_), type);
    if (const expr::Vector* value = node->constant())
      return value->has_value(0) ? std::optional(value->datum(0)) : std::nullopt;
  }
  origin_.refuse(written.text, "this is not a constant", std::string("expected ") + what);
}

}  // namespace swell::sql
