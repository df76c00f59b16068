#include "operators/map.hpp"

#include "expr/run/projection.hpp"

namespace swell {

namespace {

class Map final : public Operator {
 public:
  explicit Map(const expr::BoundExpressions& columns) : projection_(columns) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    projection_.run(batch, output);
  }

 private:
  expr::Projection projection_;
};

}  // namespace

std::unique_ptr<Operator> make_map(const expr::BoundExpressions& columns) {
  return std::make_unique<Map>(columns);
}

}  // namespace swell
