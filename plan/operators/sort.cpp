// The `sort` operator.
#include "operators/sort.hpp"

#include "operators/state/timing.hpp"
#include "plan/logical/expressions.hpp"
#include "plan/logical/kind.hpp"

namespace swell {

namespace {

class LogicalSort final : public LogicalOperator {
 public:
  explicit LogicalSort(const Setting& op) : by_(read_column_names(op["by"])) {
    if (op["slack"]) slack_ = op["slack"].integer();
  }

  OperatorTraits traits() const override {
    return {.has_state = true, .needs_order = slack_.has_value(), .has_late_output = true};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    std::vector<size_t> by = expr::Scope(input).resolve_all(by_);
    if (!slack_) {
      require_times(input, "");
      by = {*input.find(HiddenColumn::event_time)};
    }
    ColumnUse use{.reads = by};
    use.copy(input.fields.size(), 0);
    use.copy(input.fields.size(), late_port);
    return {{input, input.visible()},
            [by, slack = slack_](const PortSchemas& schemas) {
              return make_sort({schemas.inputs[0], by, slack});
            },
            use};
  }

 private:
  std::vector<expr::Expression> by_;
  std::optional<uint64_t> slack_;
};

}  // namespace

OperatorKind sort_operator() {
  return {"sort",
          "Orders by time, or by some columns within a slack",
          {input_key(),
           {.name = "by",
            .type = value::some_texts(),
            .help = "The columns to order by",
            .needs = "slack"},
           {.name = "slack",
            .type = value::integer(0, UINT32_MAX / 2),
            .help = "How many rows are held",
            .needs = "by"}},
          construct<LogicalSort>};
}

}  // namespace swell
