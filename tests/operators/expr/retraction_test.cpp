#include "expr/bind/bound_aggregate.hpp"
#include "expr/functions/function.hpp"
#include "expr/parse/parser.hpp"
#include "expr/run/projection.hpp"
#include "tests/catch.hpp"
#include "tests/operators/table.hpp"

namespace swell {
namespace {

// One aggregate of one group, which can retract.
class OneGroup {
 public:
  OneGroup(const std::string& call, const Schema& input) {
    const expr::Origin origin("select", call);
    const std::vector aggregates{BoundAggregate({origin, expr::parse_expression(origin)},
                                                expr::Scope(input), expr::Upkeep::retracting)};
    arguments_ = std::make_unique<expr::Projection>(arguments_of(aggregates));
    states_ = make_states(aggregates, 0);
    states_.resize(1);
  }

  void apply(void (States::*step)(Ids, const Batch&, const EventTime*), const Batch& rows) {
    arguments_->for_each(rows, [&](const Batch& values) {
      (states_.*step)(std::vector<uint32_t>(values.size()), values, nullptr);
    });
  }

  void absorb(const OneGroup& other) {
    states_[0].absorb(only_, other.states_[0].save(only_, arena_), Selection::all(1));
  }

  Lines result() {
    const DataType type = states_[0].result_type();
    const auto columns = arena_.allocate<Column>(1);
    columns[0] = states_.results(0, only_, arena_);
    Collector output({{{"result", type}}});
    output.emit(0, arena_.seal(columns, Selection::all(1)));
    return run(map_of({type == TypeId::float64 ? "round(result, 9)" : "result"}), output.schema,
               output.emitted[0].second);
  }

 private:
  static Lines run(const std::unique_ptr<Planned>& op, const Schema& schema, const Batch& batch) {
    Collector output(op->bind({&schema, 1})[0]);
    op->on_batch(0, batch, output);
    return output.lines();
  }

  std::array<uint32_t, 1> only_{0};
  std::unique_ptr<expr::Projection> arguments_;
  States states_;
  Arena arena_;
};

TEST_CASE("every aggregate forgets the rows that are retracted, also after it has been saved") {
  std::vector<std::string> calls{
      "count(*)",   "count(DISTINCT s)",           "sum(DISTINCT x)",
      "sum(x / 4)", "avg(x::decimal(30,2))",       "avg(INTERVAL (x) MONTH)",
      "median(s)",  "max(x) FILTER (WHERE x < 9)", "list(s)"};
  for (const expr::Function* function : expr::functions().documented()) {
    Text example = function->example;
    if (example.starts_with("round(")) example = example.substr(6, example.size() - 10);
    if (function->has(expr::Function::aggregate)) calls.emplace_back(example);
  }
  Table table{{"x", TypeId::int64, {"9", "2", {}, "1", "2", "7", "3", "3"}},
              {"s", TypeId::string, {"z", "b", "n", "a", "c", {}, "c", "d"}}};
  for (const std::string& call : calls) {
    CAPTURE(call);
    OneGroup all(call, table.schema);
    all.apply(&States::add, table.batch);
    OneGroup restored(call, table.schema);
    restored.absorb(all);
    CHECK(restored.result() == all.result());

    restored.apply(&States::retract, table.select({0, 2, 3, 4}));
    OneGroup rest(call, table.schema);
    const Lines of_no_rows = rest.result();
    rest.apply(&States::add, table.select({1, 5, 6, 7}));
    CHECK(restored.result() == rest.result());

    restored.apply(&States::retract, table.select({1, 5, 6, 7}));
    CHECK(restored.result() == of_no_rows);
  }
}

}  // namespace
}  // namespace swell
