// The `over` operator.
#include "operators/analytic/over.hpp"

#include "operators/state/timing.hpp"
#include "plan/clauses/key_list.hpp"
#include "plan/clauses/window_list.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

class LogicalOver final : public LogicalOperator {
 public:
  LogicalOver(KeyList keys, bool by_time, KeyList by, WindowList list)
      : group_by_(std::move(keys)),
        by_time_(by_time),
        by_(std::move(by)),
        list_(std::move(list)),
        ahead_(list_.lookahead()) {
    ahead_.needs_the_end |= !by_time_;
  }

  OperatorTraits traits() const override {
    const bool keeps_pace = !ahead_.needs_the_end && ahead_.rows == 0 && ahead_.time == Duration();
    return {
        .partitioning = group_by_.empty() ? Partitioning::single : Partitioning::by_key,
        .has_state = true,
        .needs_order = true,
        .order = keeps_pace ? OperatorTraits::Order::by_time : OperatorTraits::Order::unspecified,
        .waits = {ahead_.time},
        .has_late_output = true,
        .needs_an_end = !ahead_.needs_the_end ? ""
                        : by_time_            ? "end its frames before UNBOUNDED FOLLOWING"
                                              : "leave out `by`, so that it goes by event time"};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    if (by_time_) require_times(input, "");
    OverSpec spec{
        {input, group_by_.bind_values(input), by_time_, by_.bind_ordering(input)}, {}, ahead_, {}};
    spec.calls = list_.bind_calls(spec.clause);

    Schema results = input;
    const std::vector<Selected> items = list_.items_over(spec.calls, results);
    SelectList list(results);
    const bool has_star = list.add(items, input.fields.size());
    list.pass_all_hidden();
    spec.select = list.columns();

    ColumnUse use;
    use.read(spec.clause.keys);
    use.read(spec.clause.by.values);
    read_calls(spec.calls, use);
    use.select(spec.select);
    use.copy(input.fields.size(), late_port);
    const auto make = [spec](const PortSchemas& schemas) {
      OverSpec own = spec;
      own.clause.input = schemas.inputs[0];
      return make_over(own);
    };
    return {{list.schema(has_star && input.open), input.visible()}, make, use, {spec.clause.keys}};
  }

 private:
  KeyList group_by_;
  bool by_time_;
  KeyList by_;
  WindowList list_;
  Lookahead ahead_;
};

LogicalOperatorPtr read_over(const Setting& op) {
  WindowList list(parse_select(op["select"].texts(), op.externals()));
  if (op["by"] && op["then_by"])
    op["then_by"].refuse("it orders the rows of one event time; with `by`, add its keys there");
  return logical_over(KeyList(op["group_by"]), !op["by"], KeyList(op[op["by"] ? "by" : "then_by"]),
                      std::move(list));
}

}  // namespace

LogicalOperatorPtr logical_over(KeyList keys, bool by_time, KeyList by, WindowList list) {
  return std::make_shared<LogicalOver>(std::move(keys), by_time, std::move(by), std::move(list));
}

OperatorKind over_operator() {
  return {
      "over",
      "Follows each row with window functions of the rows around it",
      {input_key(),
       {"group_by", value::texts(), "The columns or expressions whose values make a partition"},
       {"by", value::texts(), "The order of a partition's rows; without it, event time"},
       {"then_by", value::some_texts(), "The order of the rows of one event time"},
       {"select", value::some_texts(),
        "Each is `*`, or an expression that may hold window functions and aggregates", required}},
      read_over};
}

}  // namespace swell
