// The `sort` operator.
#include "operators/sort.hpp"

#include "operators/state/timing.hpp"
#include "plan/clauses/key_list.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

class LogicalSort final : public LogicalOperator {
 public:
  LogicalSort(KeyList by, std::optional<uint64_t> slack) : by_(std::move(by)), slack_(slack) {}

  OperatorTraits traits() const override {
    return {.has_state = true,
            .needs_order = !by_.empty(),
            .sorts = true,
            .has_late_output = true,
            .needs_an_end =
                by_.empty() || slack_ ? "" : "give it a `slack`, or rank each window with `top`"};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    const Ordering by = by_.bind_ordering(input);
    if (by_.empty()) require_times(input, "");
    ColumnUse use;
    use.read(by.values);
    use.copy(input.fields.size(), 0);
    use.copy(input.fields.size(), late_port);
    return {{input, input.visible()},
            [by, slack = slack_](const PortSchemas& schemas) {
              return make_sort({schemas.inputs[0], by, slack});
            },
            use};
  }

 private:
  KeyList by_;
  std::optional<uint64_t> slack_;
};

}  // namespace

LogicalOperatorPtr logical_sort(KeyList by) {
  return std::make_shared<LogicalSort>(std::move(by), std::nullopt);
}

OperatorKind sort_operator() {
  return {"sort",
          "Orders rows by time, or by some keys",
          {input_key(),
           {.name = "by",
            .type = value::some_texts(),
            .help = "Columns or expressions, each with an optional DESC, and NULLS FIRST"},
           {.name = "slack",
            .type = value::integer(0, UINT32_MAX / 2),
            .help = "How many rows are held; without it, all are",
            .needs = "by"}},
          [](const Setting& op) {
            return std::make_shared<LogicalSort>(
                KeyList(op["by"]),
                op["slack"] ? std::optional(op["slack"].integer()) : std::nullopt);
          }};
}

}  // namespace swell
