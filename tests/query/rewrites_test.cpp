#include "plan/rewrite/prune_columns.hpp"
#include "plan/rewrite/split_aggregates.hpp"
#include "tests/catch.hpp"
#include "tests/query/printed.hpp"

namespace swell {

namespace {

// The columns of the source `in` once they are pruned, where the sink reads the operator `op`.
std::string pruned_source(const std::string& op,
                          const std::string& sink = R"("type": "stdout", "input": "op")") {
  return printed(prune_columns(bound(fmt::format(R"({{
    "sources": {{"in": {{"type": "file", "path": "in.csv"}}}},
    "operators": {{"op": {{"input": "in", {}}}}},
    "sinks": {{"out": {{{}}}}}}})",
                                                 op, sink)))
                     .nodes[0]
                     .outputs[0]
                     .schema);
}

TEST_CASE("a column is pruned from its source on, if nothing reads it or writes it") {
  CHECK(printed(prune_columns(bound(R"({
    "sources": {"in": {"type": "file", "path": "in.csv"}},
    "operators": {"some": {"type": "filter", "input": "in", "where": "n > 0"},
                  "renamed": {"type": "map", "input": "some", "select": ["t AS k", "k AS t"]},
                  "last": {"type": "map", "input": "renamed", "select": ["t"]}},
    "sinks": {"out": {"type": "stdout", "input": "last"}}})"))) ==
        Lines{"sources.in@local: [t] k:string n:int64",
              "operators.some@local <- in: [t] k:string n:int64",
              "operators.renamed@local <- some: [k] t:string",
              "operators.last@local <- renamed: t:string", "sinks.out@local <- last"});
}

TEST_CASE("each operator keeps the columns that it reads") {
  CHECK(pruned_source(R"j("type": "aggregate", "group_by": "k", "select": "count(*)")j") ==
        "[t] k:string [n]");
  CHECK(pruned_source(R"j("type": "aggregate", "select": "sum(n + 1)")j") == "[t] [k] n:int64");
  CHECK(
      pruned_source(
          R"("type": "lookup", "table": {"path": "t.csv"}, "on": "left.k = right.k", "select": "right.n")") ==
      "[t] k:string [n]");
  CHECK(pruned_source(R"("type": "top", "by": "n", "limit": 1)") == "t:timestamp k:string n:int64");
}

TEST_CASE("late rows keep every column if they are read") {
  CHECK(pruned_source(R"j("type": "aggregate", "select": "count(*)")j",
                      R"("type": "stdout", "input": "op.late")") == "t:timestamp k:string n:int64");
}

TEST_CASE("a measure sink is sent every column") {
  CHECK(pruned_source(R"("type": "filter", "where": "true")",
                      R"("type": "measure", "input": "op")") == "t:timestamp k:string n:int64");
}

TEST_CASE("nothing is pruned from the input of an operator that does not say what it reads") {
  LogicalPlan plan = bound(R"j({
    "sources": {"in": {"type": "file", "path": "in.csv"}},
    "operators": {"op": {"type": "aggregate", "input": "in", "select": "count(*)"}},
    "sinks": {"out": {"type": "stdout", "input": "op"}}})j");
  CHECK(printed(prune_columns(plan))[0] == "sources.in@local: [t] [k] [n]");
  auto& binding = std::get<OperatorNode>(plan.nodes[1].op).binding;
  binding = std::make_shared<Binding>(Binding{binding->outputs, binding->make});
  CHECK(printed(prune_columns(plan))[0] == "sources.in@local: t:timestamp k:string n:int64");
}

Lines split(const std::string& nodes, const std::string& window) {
  return printed(split_aggregates(bound(fmt::format(R"j({{
    "sources": {{"in": {{"type": "file", "path": "in.csv", "node": "a", "time": {{"column": "t"}}}}}},
    "operators": {{"op": {{"type": "aggregate", "input": "in", "node": {}, "window": {},
                           "group_by": "k", "select": "sum(n) / count(*) AS mean"}}}},
    "sinks": {{"out": {{"type": "stdout", "input": "op.late"}}}}}})j",
                                                    nodes, window))));
}

TEST_CASE("an aggregate on several nodes is split, and its states have a type of their own") {
  CHECK(
      split(R"(["b", "c"])", R"({"type": "tumbling", "size": "1s"})") ==
      Lines{
          "sources.in@a: t:timestamp k:string n:int64 +event_time",
          "operators.op.partial@a <- in: k:string sum(n):state count(*):state +event_time",
          "operators.op@b,c <- op (partial): window_start:timestamp window_end:timestamp k:string "
          "mean:float64 +window_start +event_time",
          "sinks.out@b <- op.late"});
}

TEST_CASE("an aggregate on one node, or over sessions, stays whole") {
  CHECK(split(R"("b")", R"({"type": "tumbling", "size": "1s"})").size() == 3);
  CHECK(split(R"(["b", "c"])", R"({"type": "session", "gap": "1s"})").size() == 3);
}

}  // namespace

}  // namespace swell
