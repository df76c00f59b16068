#include "operators/aggregate.hpp"

namespace swell {

namespace {

expr::BoundExpressions values_read_by(const AggregateSpec& spec) {
  if (spec.phase != Phase::final) return arguments_of(spec.aggregates);
  expr::BoundExpressions states;
  for (size_t i = 0; i < spec.aggregates.size(); ++i)
    states.push_back(
        expr::BoundExpression::column(spec.group_by.input, spec.group_by.keys.size() + i));
  return states;
}

class Aggregate final : public Windowed {
 public:
  explicit Aggregate(const AggregateSpec& spec)
      : Windowed(spec.group_by, values_read_by(spec),
                 make_states(spec.aggregates, spec.group_by.keys.size()), spec.phase),
        select_(spec.select) {}

  Progress advance(EventTime now, Output& output) override {
    const Batch closed = windows().take(now);
    if (closed.size() == 0) return Progress::done;
    select_.run_up_to_fault(closed, output);
    return Progress::more;
  }

 private:
  expr::Projection select_;
};

}  // namespace

std::unique_ptr<Operator> make_aggregate(const AggregateSpec& spec) {
  return std::make_unique<Aggregate>(spec);
}

}  // namespace swell
