// The `shed` operator.
#include "operators/shed.hpp"

#include "plan/logical/kind.hpp"

namespace swell {

namespace {

class LogicalShed final : public LogicalOperator {
 public:
  explicit LogicalShed(const Setting& op)
      : fraction_(op["fraction"].number()), seed_(op["seed"] ? op["seed"].integer() : 0) {}

  OperatorTraits traits() const override { return {.needs_order = true, .sheds = true}; }

  Binding bind(std::span<const Schema> inputs) const override {
    ColumnUse use;
    use.copy(inputs[0].fields.size(), 0);
    return {{inputs[0]},
            [fraction = fraction_, seed = seed_](const PortSchemas&) {
              return make_shed(fraction, seed);
            },
            use};
  }

 private:
  double fraction_;
  uint64_t seed_;
};

}  // namespace

OperatorKind shed_operator() {
  return {"shed",
          "Drops a share of the rows",
          {input_key(),
           {"fraction", value::number(0, 1), "The share to drop", required},
           {"seed", value::integer(0, UINT64_MAX), "Decides which rows are dropped"}},
          construct<LogicalShed>};
}

}  // namespace swell
