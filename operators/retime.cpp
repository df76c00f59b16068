#include "operators/retime.hpp"

#include "engine/graph/stateful_operator.hpp"
#include "expr/run/projection.hpp"

namespace swell {

namespace {

class Retime final : public AdvancingOperator {
 public:
  Retime(expr::BoundExpressions columns, std::optional<Duration> lead)
      : projection_(std::move(columns)), lead_(lead) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    projection_.run(batch, output);
  }

  Progress advance(EventTime /*now*/, Output& /*output*/) override { return Progress::done; }

  EventTime watermark(EventTime now) const override {
    return lead_ || now == max_time ? shifted(now, lead_.value_or(Duration())) : min_time;
  }

 private:
  expr::Projection projection_;
  std::optional<Duration> lead_;
};

}  // namespace

std::unique_ptr<Operator> make_retime(expr::BoundExpressions columns,
                                      std::optional<Duration> lead) {
  return std::make_unique<Retime>(std::move(columns), lead);
}

}  // namespace swell
