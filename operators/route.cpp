#include "operators/route.hpp"

#include <utility>

#include "expr/run/condition.hpp"

namespace swell {
namespace {

class Router final : public Operator {
 public:
  explicit Router(const expr::BoundExpressions& conditions)
      : conditions_(conditions.begin(), conditions.end()) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    try {
      divide(batch);
    } catch (...) {
      shares_.clear();
      throw;
    }
    for (Port port = 0; port < shares_.size(); ++port) {
      if (shares_[port].size() > 0) output.emit(port, std::move(shares_[port]));
    }
    shares_.clear();
  }

 private:
  void divide(const Batch& batch) {
    Batch rest = batch;
    for (expr::Condition& condition : conditions_) {
      const std::span<uint8_t> mask = condition.test(rest.columns, rest.rows);
      shares_.push_back(expr::narrow(rest, mask, batch, arena_));
      for (uint8_t& set : mask) set ^= 1;
      rest = expr::narrow(rest, mask, batch, arena_);
      if (rest.size() == 0) return;
    }
    shares_.push_back(std::move(rest));
  }

  std::vector<expr::Condition> conditions_;
  Arena arena_;
  std::vector<Batch> shares_;  // By port; held back until no row can fail. Empty between calls.
};

}  // namespace

std::unique_ptr<Operator> make_route(const expr::BoundExpressions& conditions) {
  return std::make_unique<Router>(conditions);
}

}  // namespace swell
