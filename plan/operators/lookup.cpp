// The `lookup` operator.
#include "operators/lookup.hpp"

#include "plan/clauses/join_clause.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"
#include "plan/sources/file.hpp"

namespace swell {

namespace {

class LogicalLookup final : public LogicalOperator {
 public:
  LogicalLookup(JoinClause on, JoinKind kind, std::vector<Selected> items,
                std::optional<LogicalSource> table)
      : on_(std::move(on)), kind_(kind), items_(std::move(items)), table_(std::move(table)) {}

  OperatorTraits traits() const override {
    return {.partitioning = Partitioning::any,
            .has_state = true,
            .changes = OperatorTraits::Changes::passed,
            .awaits_table = true,
            .table = table_};
  }

  Binding bind(std::span<const Schema> given) const override {
    // A pair has the time of the stream's row, whether or not the table has times.
    const std::array inputs{given[left_side], given[right_side].visible()};
    Sides sides(inputs);
    SelectList list(sides.both());
    sides.select(items_, list, kind_);
    list.pass_all_hidden();
    BoundJoin join = on_.bind(inputs, sides);
    join.use.select(list.columns());
    const auto make = [join, kind = kind_, select = list.columns()](const PortSchemas& schemas) {
      return make_lookup({join.pairing_for(schemas), kind, select});
    };
    return {{list.schema(sides.both().open)}, make, join.use};
  }

 private:
  JoinClause on_;
  JoinKind kind_;
  std::vector<Selected> items_;
  std::optional<LogicalSource> table_;
};

}  // namespace

LogicalOperatorPtr logical_lookup(JoinClause on, JoinKind kind, std::vector<Selected> items) {
  return std::make_shared<LogicalLookup>(std::move(on), kind, std::move(items), std::nullopt);
}

OperatorKind lookup_operator() {
  return {"lookup",
          "Joins a stream with a table from a file",
          {input_key(),
           {"table", table_type(), "The keys of a file source", required},
           {"on", value::text(), "The condition that a pair meets", required},
           join_kind_key({"inner", "left", "semi", "anti"}),
           {"select", value::some_texts(), "The columns of a pair; without it, all"}},
          [](const Setting& op) {
            LogicalSource table = read_table(op["table"]);
            JoinClause on(op);
            return std::make_shared<LogicalLookup>(
                std::move(on), read_join_kind(op),
                parse_pair_select(op["select"].texts(), op.externals()), std::move(table));
          }};
}

}  // namespace swell
