#include "operators/filter.hpp"

#include <utility>

#include "expr/run/condition.hpp"

namespace swell {
namespace {

class Filter final : public Operator {
 public:
  explicit Filter(const expr::BoundExpression& where) : condition_(where) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    const expr::Mask mask = condition_.test(batch.columns, batch.rows);
    Batch kept = expr::narrow(batch, mask, batch, arena_);
    if (kept.size() > 0) output.emit(0, std::move(kept));
  }

 private:
  expr::Condition condition_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_filter(const expr::BoundExpression& where) {
  return std::make_unique<Filter>(where);
}

}  // namespace swell
