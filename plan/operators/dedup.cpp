// The `dedup` operator.
#include "operators/dedup.hpp"

#include "operators/state/timing.hpp"
#include "plan/clauses/key_list.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

class LogicalDedup final : public LogicalOperator {
 public:
  LogicalDedup(KeyList keys, std::optional<Duration> within, bool is_ttl = false)
      : group_by_(std::move(keys)), within_(within), is_ttl_(is_ttl) {}

  OperatorTraits traits() const override {
    return {.partitioning = Partitioning::by_key,
            .has_state = true,
            .needs_order = true,
            .order = OperatorTraits::Order::by_arrival,
            .expires_keys = is_ttl_,
            .has_late_output = true};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    if (is_ttl_) require_times_for_ttl(input);
    if (within_) require_times(input, "within");
    expr::BoundExpressions keys = group_by_.bind_values(input);
    for (size_t i = 0; group_by_.empty() && i < input.fields.size(); ++i)
      keys.push_back(expr::BoundExpression::column(input, i));
    ColumnUse use;
    use.read(keys);
    use.copy(input.fields.size(), 0);
    use.copy(input.fields.size(), late_port);
    const auto make = [keys, within = within_, is_ttl = is_ttl_](const PortSchemas& schemas) {
      return make_dedup({schemas.inputs[0], keys, within, is_ttl});
    };
    return {{input, input.visible()}, make, use, {keys}};
  }

 private:
  KeyList group_by_;
  std::optional<Duration> within_;
  bool is_ttl_;
};

}  // namespace

LogicalOperatorPtr logical_dedup(KeyList keys, std::optional<Duration> ttl) {
  return std::make_shared<LogicalDedup>(std::move(keys), ttl, ttl.has_value());
}

OperatorKind dedup_operator() {
  return {
      "dedup",
      "Passes on the first row of each key",
      {input_key(),
       {"group_by", value::some_texts(), "The columns or expressions of the key; by default all"},
       {"within", value::duration(Duration(1)), "How long a row bars others of its key"}},
      [](const Setting& op) {
        return std::make_shared<LogicalDedup>(
            KeyList(op["group_by"]),
            op["within"] ? std::optional(op["within"].duration()) : std::nullopt);
      }};
}

}  // namespace swell
