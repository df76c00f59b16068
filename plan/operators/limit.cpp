// The `limit` operator.
#include "operators/limit.hpp"

#include "plan/logical/kind.hpp"

namespace swell {

namespace {

class LogicalLimit final : public LogicalOperator {
 public:
  explicit LogicalLimit(const Setting& op)
      : offset_(op["offset"] ? op["offset"].integer() : 0), rows_(op["rows"].integer()) {}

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

OperatorKind limit_operator() {
  return {"limit",
          "Passes on the first rows, and ends",
          {input_key(),
           {"rows", value::integer(0, INT64_MAX), "How many", required},
           {"offset", value::integer(0, INT64_MAX), "How many are skipped first"}},
          construct<LogicalLimit>};
}

}  // namespace swell
