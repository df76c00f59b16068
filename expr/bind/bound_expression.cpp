#include "expr/bind/bound_expression.hpp"

#include "expr/bind/clock_readings.hpp"
#include "expr/bind/compiler.hpp"
#include "expr/casts/cast.hpp"

namespace swell::expr {

namespace {

// Gives a slot to each column of the expression that has none, and compiles it to find its type.
// A delete must give the values that its insert gave.
void refuse_the_clock(const Syntax& syntax, const Origin& origin) {
  if (syntax.kind == Syntax::Kind::call && syntax.name == "now") {
    origin.refuse(syntax.text, "the clock is read for rows that may be deleted later",
                  "read it before any step that updates, or use a time of the rows");
  }
  for (const Syntax& operand : syntax.operands) refuse_the_clock(operand, origin);
}

Operand resolve(Expression& expression, const Scope& scope) {
  if (scope.schema().has_changes()) refuse_the_clock(expression.syntax, expression.origin);
  for_each_column(expression.syntax, [&](Syntax& column) {
    if (!std::holds_alternative<ColumnSlot>(column.value)) scope.bind(column, expression.origin);
  });
  return compile(expression.syntax, expression.origin);
}

void list_computed(const Syntax& syntax, std::vector<size_t>& indexes) {
  using Kind = Syntax::Kind;
  if (const auto* slot = std::get_if<ColumnSlot>(&syntax.value)) indexes.push_back(slot->index);
  constexpr std::array tests{Kind::comparison, Kind::between, Kind::in, Kind::is_null,
                             Kind::is_distinct};
  const bool compares = std::ranges::count(tests, syntax.kind) > 0 &&
                        std::ranges::count(syntax.operands, Kind::string, &Syntax::kind) == 0;
  for (const Syntax& operand : syntax.operands) {
    if (!compares || operand.kind != Kind::column) list_computed(operand, indexes);
  }
}

Expression reference_to(const Schema& schema, size_t index) {
  const size_t fields = schema.fields.size();
  const auto hidden = [](HiddenColumn role) {
    return Field{std::string(name_of(role)), type_of(role)};
  };
  const Field field =
      index < fields ? schema.fields[index] : hidden(schema.hidden.at(index - fields));
  const Origin origin("", field.name);
  return {origin, {Syntax::Kind::column, origin.text(), field.name, ColumnSlot{index, field.type}}};
}

}  // namespace

std::vector<Layout> layouts_of(const BoundExpressions& values) {
  std::vector<Layout> layouts;
  layouts.reserve(values.size());
  for (const BoundExpression& value : values) layouts.push_back(value.type().layout());
  return layouts;
}

BoundExpression BoundExpression::value(Expression expression, const Scope& scope) {
  const DataType type = resolve(expression, scope).type();
  return {std::move(expression), type};
}

BoundExpression BoundExpression::condition(Expression expression, const Scope& scope) {
  Typing(expression.origin).require(resolve(expression, scope), TypeId::boolean);
  return {std::move(expression), TypeId::boolean};
}

std::array<BoundExpression, 2> BoundExpression::comparable(std::array<Expression, 2> operands,
                                                           std::array<const Scope*, 2> scopes) {
  const Origin origin = operands[0].origin;
  Operand left = resolve(operands[0], *scopes[0]);
  const DataType type =
      Typing(origin)
          .unify_to_compare(list_of(std::move(left), resolve(operands[1], *scopes[1])))[0]
          ->type();
  return {{{std::move(operands[0]), type, Conversion::to_compare},
           {std::move(operands[1]), type, Conversion::to_compare}}};
}

BoundExpression BoundExpression::column(const Schema& schema, size_t index) {
  Expression reference = reference_to(schema, index);
  const DataType type = std::get<ColumnSlot>(reference.syntax.value).type;
  return {std::move(reference), type};
}

BoundExpression BoundExpression::widened(const Schema& schema, size_t index, DataType to) {
  return {reference_to(schema, index), to, Conversion::exact};
}

BoundExpression BoundExpression::null(DataType type) {
  const Origin origin("", "NULL");
  return {{origin, {Syntax::Kind::null, origin.text()}}, type};
}

BoundExpression BoundExpression::as(DataType type) const { return {bound_->expression, type}; }

BoundExpression BoundExpression::in_zone(const std::string& zone) const {
  Expression expression = bound_->expression;
  read_in_zone(expression.syntax, zone, expression.origin);
  const DataType type = expr::compile(expression.syntax, expression.origin).type();
  return {std::move(expression), type};
}

Operand BoundExpression::as_operand() const {
  return expr::compile(bound_->expression.syntax, bound_->expression.origin);
}

std::optional<size_t> BoundExpression::as_column() const {
  const auto* slot = std::get_if<ColumnSlot>(&bound_->expression.syntax.value);
  return slot && slot->type == type() ? std::optional(slot->index) : std::nullopt;
}

std::vector<size_t> BoundExpression::columns() const {
  std::vector<size_t> indexes;
  for_each_column(bound_->expression.syntax, [&](const Syntax& column) {
    if (const auto* slot = std::get_if<ColumnSlot>(&column.value)) indexes.push_back(slot->index);
  });
  return indexes;
}

std::vector<size_t> BoundExpression::computed_columns() const {
  std::vector<size_t> indexes;
  list_computed(bound_->expression.syntax, indexes);
  return indexes;
}

EvaluatorPtr BoundExpression::compile() const {
  const auto& [origin, syntax] = bound_->expression;
  Operand operand = expr::compile(syntax, origin);
  const Typing typing(origin);
  if (bound_->conversion == Conversion::to_compare && operand.type() != type())
    return typing.to_compare(std::move(operand), type());
  if (bound_->conversion == Conversion::exact) {
    if (auto checked = lossless_conversion(operand.type(), type()))
      return make_call(std::move(*checked), syntax.text, list_of(std::move(operand.node)));
  }
  return typing.convert(std::move(operand), type());
}

}  // namespace swell::expr
