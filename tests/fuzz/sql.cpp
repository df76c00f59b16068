// Any text is refused as a script, with its place, or is planned over tables of every type.
#include <nlohmann/json.hpp>

#include "plan/bind/binder.hpp"
#include "plan/explain/explain.hpp"
#include "plan/planner/planner.hpp"
#include "query/read/query.hpp"
#include "query/sql/script/script_document.hpp"
#include "transport/core/invariant.hpp"

namespace swell::fuzz {
namespace {

Catalog catalog_for(const LogicalPlan& outline) {
  const Schema schema{{{"i", TypeId::int64},
                       {"f", TypeId::float64},
                       {"s", TypeId::string},
                       {"t", TypeId::timestamp},
                       {"l", DataType::list_of(TypeId::int64)},
                       {"j", TypeId::json},
                       {"o.a", TypeId::int64, {"o", "a"}},
                       {"o.", TypeId::marker, {"o", ""}}}};
  Catalog catalog(outline);
  for (const PlanNode& node : outline.nodes) {
    if (node.source()) catalog.add(node, node.name == "empty" ? Schema{{}, true} : schema);
  }
  return catalog;
}

void expect_a_place(const std::exception& error) {
  ensure(Text(error.what()).starts_with("fuzz.sql: "), "an error says where it is");
}

void plan(const std::string& text) try {
  const LogicalPlan outline = read_query(sql::script_document("fuzz.sql", text, {}));
  Catalog catalog = catalog_for(outline);
  const LogicalPlan whole = completed(outline, catalog);
  explain_steps(plan_physically(bind_plan(whole, catalog), catalog).logical);
} catch (const UsageError& error) {
  expect_a_place(error);
} catch (const Failed& error) {
  ensure(error.kind == Failure::Kind::query, error.what());
  expect_a_place(error);
}

}  // namespace
}  // namespace swell::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // A glob would have it search this machine's folders.
  const std::string text(data, data + size);
  if (text.find('/') == text.npos || text.find_first_of("*?[") == text.npos)
    swell::fuzz::plan(text);
  return 0;
}
