// The `limit` operator.
#include "operators/limit.hpp"

#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

class LogicalLimit final : public LogicalOperator {
 public:
  LogicalLimit(uint64_t offset, uint64_t rows) : offset_(offset), rows_(rows) {}

  OperatorTraits traits() const override { return {.needs_order = true, .finishes = true}; }

  Binding bind(std::span<const Schema> inputs) const override {
    ColumnUse use;
    use.copy(inputs[0].fields.size(), 0);
    const auto make = [offset = offset_, rows = rows_](const PortSchemas&) {
      return make_limit(offset, rows);
    };
    return {{inputs[0]}, make, use};
  }

 private:
  uint64_t offset_;
  uint64_t rows_;
};

}  // namespace

LogicalOperatorPtr logical_limit(uint64_t offset, uint64_t rows) {
  return std::make_shared<LogicalLimit>(offset, rows);
}

OperatorKind limit_operator() {
  return {"limit",
          "Passes on the first rows, and ends",
          {input_key(),
           {"rows", value::integer(0, INT64_MAX), "How many rows to pass on", required},
           {"offset", value::integer(0, INT64_MAX), "How many rows are skipped first"}},
          [](const Setting& op) {
            return logical_limit(op["offset"] ? op["offset"].integer() : 0, op["rows"].integer());
          }};
}

}  // namespace swell
