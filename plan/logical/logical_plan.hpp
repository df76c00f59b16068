// A query as a graph of typed plan nodes. A front end makes one, and each pass of the planner takes
// one and gives another:
//
//   write_changes -> place -> bind -> prune_columns -> push_bounds -> split_aggregates
//     -> add_exchanges -> Graph
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "data/match.hpp"
#include "engine/graph/failure.hpp"
#include "expr/aggregates/accumulator.hpp"
#include "plan/logical/logical_operator.hpp"
#include "plan/logical/logical_sink.hpp"
#include "plan/logical/logical_source.hpp"
#include "plan/logical/runtime.hpp"

namespace swell {

inline constexpr size_t max_nodes = 256;
inline constexpr size_t max_operators = 10'000;

class Catalog;

// Names a plan node whatever its place in the query, its placement and its other settings:
// "sources.orders", "operators.hourly", "operators.named.table", "sinks.out".
using StableId = std::string;

// One output of a plan node. `producer` is an index into LogicalPlan::nodes.
struct StreamRef {
  size_t producer;
  Port port = 0;

  auto operator<=>(const StreamRef&) const = default;
};

struct PlanOutput {
  std::string name;
  Schema schema = {};  // Once the plan node is bound.
};

struct ScanNode {
  LogicalSource source;
  // Once it is bound:
  Schema scanned =
      {};  // As its scanner is to give it, before a column of numbers becomes its time.
  std::optional<EventTimeSpec> time = {};
  std::vector<RangeTest> range_tests = {};
};

struct OperatorNode {
  std::shared_ptr<const LogicalOperator> logical;
  OperatorTraits traits;
  Phase phase = Phase::whole;
  std::shared_ptr<const Binding> binding = {};
};

struct SinkNode {
  LogicalSink sink;
  // What a script knows of the changes that the sink is given.
  bool are_merged = false;  // No two of one wave cancel out.
  TableOrder order = {};    // The order of the table that the changes add up to.
};

struct PlanNode {
  StableId id;
  std::string name;  // In stats and messages. The nodes that work for one part of a query share it.
  std::string type;  // Only to show.
  Setting setting;   // Where the query describes it.
  std::variant<ScanNode, OperatorNode, SinkNode> op;
  std::vector<StreamRef> inputs = {};
  std::vector<PlanOutput> outputs = {};

  // The nodes that it runs on: those that the query names, until place() has settled them.
  std::vector<NodeId> placement = {};
  GateId gate = 0;
  bool is_bound = false;

  // For a reader of a script's plan: what it does, and what state it has.
  std::string detail = {};
  std::string keeps = {};
  // For a script's map: each new column's expression.
  std::map<std::string, std::string> computes = {};

  // Each is null unless the plan node is one.
  const LogicalSource* source() const;
  const OperatorTraits* traits() const;
  const LogicalSink* sink() const;

  std::optional<Port> late_output() const;
  std::optional<Port> errors_output() const;  // Only an operator may have one.
  // The files that the plan node reads or writes. Standard input and output are /dev/stdin and
  // /dev/stdout.
  const std::vector<std::filesystem::path>& files() const;
  bool runs_on(NodeId node) const;

  // Calls `step`. If that throws, throws Failed with this plan node's place in the query.
  auto blaming(const auto& step) const try { return step(); } catch (const std::exception&) {
    throw Failed(Failure::from_current_exception(setting.label()));
  }
};

struct LogicalPlan {
  std::string name;
  std::string text;  // Nodes whose texts differ do not join.
  bool live = false;
  std::vector<std::string> node_names;  // By NodeId.
  Runtime runtime;
  std::vector<PlanNode> nodes;  // Each comes after the plan nodes that it reads.

  bool is_script = false;
  bool is_explained = false;  // It is to be printed, and not run.
  std::vector<std::string> warnings = {};
  // Set in the outline of a script, which has only sources and sinks. Gives the whole placed plan,
  // with any source that the catalog lacks taken for empty. It may add columns to the catalog's
  // sources. Throws Failed.
  std::function<LogicalPlan(const LogicalPlan& outline, Catalog& catalog)> complete = {};

  const PlanOutput& output(StreamRef stream) const {
    return nodes[stream.producer].outputs[stream.port];
  }
  std::vector<Schema> input_schemas(const PlanNode& node) const;
  // The streams that some plan node reads.
  std::set<StreamRef> read_streams() const;
  // The streams whose rows are changes.
  std::set<StreamRef> changing_streams() const;
  size_t gates() const;

  // True if a source or sink uses the file: on `node`, or without one on any node.
  bool uses(const std::filesystem::path& file, std::optional<NodeId> node = {}) const;
};

}  // namespace swell
