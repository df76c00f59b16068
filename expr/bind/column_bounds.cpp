// Finds what a condition asks of single columns.
#include "expr/bind/bound_expression.hpp"

namespace swell::expr {
namespace {

bool is_literal(const Syntax& syntax) {
  using enum Syntax::Kind;
  constexpr std::array plain{boolean, integer, decimal, string, interval, arithmetic, cast};
  return (std::ranges::count(plain, syntax.kind) > 0 ||
          (syntax.kind == call && syntax.name == "-")) &&
         std::ranges::all_of(syntax.operands, is_literal);
}

// Text that is compared with a number is cast, which keeps no order.
bool keeps_order(const Syntax& column, const Syntax& constant) {
  const auto* slot =
      column.kind == Syntax::Kind::column ? std::get_if<ColumnSlot>(&column.value) : nullptr;
  return slot && is_literal(constant) &&
         (is_number(slot->type) || is_moment(slot->type) ||
          (slot->type == TypeId::string && constant.kind == Syntax::Kind::string));
}

// Comparisons of a column, on the left, with a constant. None is an equality.
void add_comparisons(const Syntax& condition, std::vector<Syntax>& all) {
  const std::vector<Syntax>& operands = condition.operands;
  const auto add = [&](const Syntax& column, const std::string& name, const Syntax& constant) {
    if (keeps_order(column, constant))
      all.push_back({Syntax::Kind::comparison, condition.text, name, {}, {column, constant}});
  };
  if (condition.kind == Syntax::Kind::conjunction) {
    for (const Syntax& operand : operands) add_comparisons(operand, all);
  } else if (condition.kind == Syntax::Kind::between) {
    add(operands[0], ">=", operands[1]);
    add(operands[0], "<=", operands[2]);
  } else if (condition.kind == Syntax::Kind::comparison && condition.name != "<>") {
    for (const std::string& name : condition.name == "=" ? std::vector<std::string>{"<=", ">="}
                                                         : std::vector{condition.name}) {
      add(operands[0], name, operands[1]);
      add(operands[1], (name[0] == '<' ? ">" : "<") + name.substr(1), operands[0]);
    }
  }
}

}  // namespace

std::vector<ColumnBound> BoundExpression::bounds() const {
  std::vector<Syntax> comparisons;
  add_comparisons(bound_->expression.syntax, comparisons);
  std::vector<ColumnBound> bounds;
  bounds.reserve(comparisons.size());
  for (const Syntax& each : comparisons) {
    bounds.push_back({std::get<ColumnSlot>(each.operands[0].value).index, each.name[0] == '>',
                      BoundExpression({bound_->expression.origin, each}, TypeId::boolean)});
  }
  return bounds;
}

}  // namespace swell::expr
