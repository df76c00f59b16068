#include "operators/route.hpp"

#include <utility>

#include "expr/bind/condition.hpp"

namespace swell {
namespace {

class Router final : public Operator {
 public:
  explicit Router(const std::vector<Route>& routes) {
    for (size_t i = 0; i < routes.size(); ++i) {
      conditions_.emplace_back("routes[" + std::to_string(i) + "].where", routes[i].where);
    }
  }

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    const expr::Scope scope(inputs[0]);
    for (expr::Condition& condition : conditions_) condition.bind(scope);
    return {conditions_.size() + 1, inputs[0]};
  }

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

std::unique_ptr<Operator> make_route(const std::vector<Route>& routes) {
  return std::make_unique<Router>(routes);
}

}  // namespace swell
