// The second step of planning a script: resolve -> rewrite -> lower -> place.
#pragma once

#include "plan/bind/catalog.hpp"
#include "query/sql/parse/script.hpp"

namespace swell::sql {

// A script, and where its tables are among the plan nodes of its outline.
struct ScriptParts {
  std::shared_ptr<const Script> script;
  Setting root;
  std::map<const Table*, size_t> sources = {};  // As in Surroundings.
  std::map<const Table*, size_t> sinks = {};
  std::map<const View*, std::vector<NodeId>> nodes = {};
};

// See LogicalPlan::complete.
LogicalPlan complete(const ScriptParts& parts, const LogicalPlan& outline, Catalog& catalog);

}  // namespace swell::sql
