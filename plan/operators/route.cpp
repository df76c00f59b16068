// The `route` operator.
#include "operators/route.hpp"

#include <set>

#include "plan/logical/expressions.hpp"
#include "plan/logical/kind.hpp"
#include "plan/logical/names.hpp"

namespace swell {

namespace {

class LogicalRoute final : public LogicalOperator {
 public:
  explicit LogicalRoute(const Setting& op) {
    std::set<std::string> taken{"else"};
    for (const Setting& route : op["routes"].items()) {
      const std::string name = route["name"].text();
      check_name(route["name"], name);
      if (!taken.insert(name).second)
        route["name"].refuse("there is already a stream " + quote(op.key() + "." + name));
      conditions_.push_back(
          read_expression(route["where"], "routes[" + std::to_string(names_.size()) + "].where"));
      names_.push_back(name);
    }
    names_.emplace_back("else");
  }

  OperatorTraits traits() const override {
    OperatorTraits traits = row_by_row_traits();
    traits.outputs = names_;
    return traits;
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const expr::Scope scope(inputs[0]);
    expr::BoundExpressions conditions;
    for (const expr::Expression& condition : conditions_)
      conditions.push_back(expr::BoundExpression::condition(condition, scope));
    ColumnUse use;
    use.read(conditions);
    for (Port port = 0; port < names_.size(); ++port) use.copy(inputs[0].fields.size(), port);
    return {std::vector(names_.size(), inputs[0]),
            [conditions](const PortSchemas&) { return make_route(conditions); }, use};
  }

 private:
  std::vector<std::string> names_;
  std::vector<expr::Expression> conditions_;
};

}  // namespace

OperatorKind route_operator() {
  const ValueType route = value::object({
      {"name", value::text(), "Its rows leave on OPERATOR.NAME", required},
      {"where", value::text(), "The condition", required},
  });
  return {
      "route",
      "Gives each row on the stream of its first match",
      {input_key(),
       {"routes", value::list_of(route), "Rows that match none leave on OPERATOR.else", required}},
      construct<LogicalRoute>};
}

}  // namespace swell
