#include "plan/planner/planner.hpp"

#include "plan/bind/binder.hpp"
#include "tests/catch.hpp"
#include "tests/query/printed.hpp"

namespace swell {

namespace {

// A line for each part: NAME@NODE, and the streams that it reads.
Lines parts_of(const Graph& graph) {
  Lines lines;
  for (const Part& part : graph.parts) {
    std::string& line = lines.emplace_back(part.name + "@" + graph.nodes[part.node]);
    for (const StreamId input : part.inputs) line += " <" + graph.streams[input].name + ">";
  }
  return lines;
}

PhysicalPlan planned(const std::string& query, const std::vector<size_t>& workers) {
  const LogicalPlan plan = placed(query);
  Catalog catalog = catalog_of(plan);
  for (NodeId node = 0; node < workers.size(); ++node) catalog.add({node, workers[node]});
  return plan_physically(bind_plan(plan, catalog), catalog);
}

TEST_CASE("one planner partitions a top among nodes, and again among a node's workers") {
  CHECK(parts_of(planned(R"({
    "sources": {"in": {"type": "file", "path": "in.csv", "node": "a"}},
    "operators": {"op": {"type": "top", "input": "in", "node": ["a", "b"], "group_by": "k", "by": "n", "limit": 1}},
    "sinks": {"out": {"type": "stdout", "input": "op"}}})",
                         {1, 2})
                     .graph) == Lines{"in@a", "op@a <in>", "op@a <in (for op)>",
                                      "op (split)@b <in (for op)>", "op (0)@b <in (for op)>",
                                      "op (1)@b <in (for op)>", "op (merge)@b <op (0)> <op (1)>",
                                      "out@a <op> <op>", "out@a <op (merged)>"});
}

TEST_CASE("workers leave an aggregate whole only if the order of its rows matters") {
  const auto is_partitioned = [](const std::string& item) {
    return partitioned_among_workers(placed(fmt::format(R"j({{
      "sources": {{"in": {{"type": "file", "path": "in.csv"}}}},
      "operators": {{"a": {{"type": "aggregate", "input": "in", "group_by": "k", "select": "sum(n) AS n"}},
                     "b": {{"type": "aggregate", "input": "a", "select": "{}"}}}},
      "sinks": {{"out": {{"type": "stdout", "input": "b"}}}}}})j",
                                                        item)))
               .at(1) == true;
  };
  CHECK(is_partitioned("max(n) AS last"));
  CHECK(is_partitioned("max(n || 'first')"));
  CHECK_FALSE(is_partitioned("1 + LAST(n)"));
}

TEST_CASE(
    "a live source that is not sampled yet leaves its chain unbound, in a graph of the same "
    "shape") {
  const LogicalPlan plan = placed(R"j({
    "sources": {"in": {"type": "stdin", "node": "a"}, "other": {"type": "file", "path": "in.csv"}},
    "operators": {"op": {"type": "aggregate", "input": "in", "node": ["a", "b"], "group_by": "k", "select": "sum(n)"}},
    "sinks": {"out": {"type": "stdout", "input": "op"}, "rest": {"type": "stdout", "input": "other"}}})j");
  Catalog catalog = catalog_of(plan);
  catalog.add({1, 3});
  const PhysicalPlan earlier = plan_physically(bind_plan(plan, catalog), catalog);
  catalog.add(plan.nodes[0], catalog.schema_of(plan.nodes[1])->schema);
  const PhysicalPlan later = plan_physically(bind_plan(plan, catalog), catalog);
  CHECK(is_bound(later.logical, 1));
  CHECK(printed(earlier.logical) ==
        Lines{"sources.in@a: unbound", "sources.other@a: t:timestamp k:string n:int64",
              "operators.op.partial@a <- in: unbound", "operators.op@a,b <- op (partial): unbound",
              "sinks.out@a <- op", "sinks.rest@a <- other"});
  CHECK(parts_of(earlier.graph) == parts_of(later.graph));
  CHECK(earlier.graph.links() == later.graph.links());
}

TEST_CASE("a union's column of two types is refused only if something reads it") {
  const auto bind_with = [](const std::string& item, const std::string& sink) {
    return bound(fmt::format(R"({{
      "sources": {{"a": {{"type": "file", "path": "a.csv"}}, "b": {{"type": "file", "path": "b.csv"}}}},
      "operators": {{"both": {{"type": "union", "inputs": ["a", "b"]}},
                     "op": {{"type": "map", "input": "both", "select": "{}"}}}},
      "sinks": {{"out": {{"type": "{}", "input": "op"}}}}}})",
                             item, sink),
                 {{"sources.b", {{{"k", TypeId::int64}, {"n", TypeId::int64}}}}});
  };
  CHECK(printed(bind_with("n", "stdout"))[3] == "operators.op@local <- both: n:int64");
  CHECK_NOTHROW(bind_with("*", "measure"));
  for (const char* item : {"*", "k", "k IS NULL"})
    CHECK_THROWS_WITH(bind_with(item, "stdout"),
                      mentions("column 'k' is string in 'a' but int64 in 'b'"));
}

TEST_CASE("a join's condition is parsed once, however often it is bound") {
  const LogicalPlan plan = placed(R"({
    "sources": {"in": {"type": "file", "path": "in.csv", "time": {"column": "t"}}},
    "operators": {"op": {"type": "join", "left": "in", "right": "in", "on": "right.n = left.n + 1", "within": "1s"}},
    "sinks": {"out": {"type": "stdout", "input": "op"}}})");
  const auto keys_in = [](const LogicalPlan& bound) {
    return std::get<OperatorNode>(bound.nodes[1].op).binding->partition_keys;
  };
  const auto first = keys_in(bind_plan(plan, catalog_of(plan)));
  const auto second = keys_in(bind_plan(plan, catalog_of(plan)));
  CHECK(first[0].at(0).text() == "left.n + 1");
  CHECK(first[0][0].columns() == std::vector<size_t>{2});
  // Parsing copies the text, so the two would view different copies.
  CHECK(static_cast<const void*>(first[1].at(0).text().data()) == second[1].at(0).text().data());
}

TEST_CASE("a report comes back the same, and a table has the columns that all its nodes agree on") {
  const LogicalPlan plan = placed(R"({
    "sources": {"in": {"type": "file", "path": "in.csv", "node": "a"}},
    "operators": {"op": {"type": "lookup", "input": "in", "node": ["a", "b"], "table": {"path": "t.csv"}, "on": "true"}},
    "sinks": {"out": {"type": "stdout", "input": "op"}}})");
  const Field shared{"a.b", TypeId::date, {"a", "b"}};
  const PlanNode& table = plan.nodes[1];
  Catalog catalog(plan);
  catalog.add(NodeReport::decode(
      NodeReport{1, 4, {{table.id, {{{"extra", TypeId::json}, shared}}}}}.encode()));
  CHECK(catalog.workers() == std::vector<size_t>{1, 4});
  CHECK_FALSE(catalog.schema_of(table));
  catalog.add({0, 1, {{table.id, {{shared}}}}});
  CHECK(catalog.schema_of(table)->schema == Schema{{shared, {"extra", TypeId::null}}});
  CHECK(catalog.schema_of(table)->disputed == std::vector<size_t>{1});
  CHECK_THROWS_AS(catalog.add({2, 1}), Malformed);
  CHECK_THROWS_AS(NodeReport::decode(NodeReport{0, 0}.encode()), Malformed);
}

}  // namespace

}  // namespace swell
