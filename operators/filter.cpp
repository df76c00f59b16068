#include "operators/filter.hpp"

#include <utility>

#include "expr/bind/condition.hpp"

namespace swell {
namespace {

class Filter final : public Operator {
 public:
  explicit Filter(const std::string& where) : condition_("where", where) {}

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    condition_.bind(expr::Scope(inputs[0]));
    return {inputs[0]};
  }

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

std::unique_ptr<Operator> make_filter(const std::string& where) {
  return std::make_unique<Filter>(where);
}

}  // namespace swell
