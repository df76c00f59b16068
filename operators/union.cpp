#include "operators/union.hpp"

#include <deque>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "expr/run/projection.hpp"

namespace swell {

namespace {

class Union final : public Operator {
 public:
  explicit Union(const std::vector<UnionInput>& inputs) {
    for (const auto& [name, columns] : inputs) {
      names_.push_back(name);
      projections_.emplace_back(columns);
    }
  }

  void on_batch(Port port, const Batch& batch, Output& output) override {
    try {
      projections_[port].run(batch, output);
    } catch (const RowError& error) {
      throw RowError(fmt::format("input {}: {}; CAST the column in a map before the union",
                                 quote(names_[port]), error.what()));
    }
  }

 private:
  std::vector<std::string> names_;
  std::deque<expr::Projection> projections_;
};

}  // namespace

std::unique_ptr<Operator> make_union(const std::vector<UnionInput>& inputs) {
  return std::make_unique<Union>(inputs);
}

}  // namespace swell
