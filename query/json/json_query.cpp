#include "query/json/json_query.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plan/logical/names.hpp"
#include "plan/place/endless_waits.hpp"
#include "plan/place/file_clashes.hpp"
#include "plan/place/placement.hpp"
#include "plan/registry/registry.hpp"
#include "plan/rewrite/write_changes.hpp"
#include "query/json/wiring.hpp"
#include "query/parts/parts.hpp"

namespace swell {

namespace {

ValueType section_of(const ValueType& parts) {
  const auto check = [parts](const Setting& section) {
    const std::vector<Setting> members = section.members();
    if (members.size() > max_operators)
      section.refuse(fmt::format("found {}, past the limit of {}", members.size(), max_operators));
    for (const Setting& part : members) check_name(section, part.key());
    parts.check(section);
  };
  return {check, parts.schema};
}

// Reads the parts of a query, in its order, once the plan has its nodes and its runtime.
class PartReader {
 public:
  explicit PartReader(LogicalPlan& plan) : plan_(plan) {}

  std::vector<UnwiredNode> read(const Setting& query) {
    read_each(query["sources"], &PartReader::add_source);
    read_each(query["operators"], &PartReader::add_operator);
    read_each(query["sinks"], &PartReader::add_sink);
    return std::move(nodes_);
  }

 private:
  void read_each(const Setting& section, void (PartReader::*add)(const Setting&)) {
    for (const Setting& part : section.members()) {
      reading(part, [&] { (this->*add)(part); });
    }
  }

  // Its inputs are the streams that its `keys` name.
  void add(PlanNode node, const Keys& keys) {
    UnwiredNode& added = nodes_.emplace_back(UnwiredNode{std::move(node)});
    for (const Key& key : keys) {
      if (!key.type.names_streams) continue;
      const Setting value = added.node.setting[key.name];
      std::ranges::copy(value.is_list() ? value.items() : std::vector{value},
                        std::back_inserter(added.inputs));
    }
  }

  void add_source(const Setting& part) { add(read_source(part, plan_), {}); }

  void add_operator(const Setting& part) {
    const OperatorKind& kind = registry().operators.of(part);
    const std::shared_ptr<const LogicalOperator> logical = kind.read(part);
    OperatorTraits traits = logical->traits();
    traits.skips_bad_rows =
        !kind.is_custom && part["on_error"] && part["on_error"].text() == "skip";
    traits.can_split &= !traits.skips_bad_rows;  // Both phases would have errors.
    if (traits.table) {
      const PlanOutput output{part.key() + " (table)"};
      nodes_.push_back({{"operators." + part.key() + ".table",
                         part.key(),
                         "file",
                         part["table"],
                         ScanNode{*traits.table},
                         {},
                         std::vector(traits.table->errors ? 2 : 1, output)}});
    }
    std::vector<std::string> suffixes = traits.outputs;
    if (traits.has_late_output) suffixes.emplace_back("late");
    if (traits.skips_bad_rows) {
      if (std::ranges::count(suffixes, "errors") > 0)
        part["on_error"].refuse("its bad rows go on the output 'errors'; rename the other one");
      suffixes.emplace_back("errors");
    }
    add(node_for(part, kind.type, kind.is_custom, OperatorNode{logical, traits}, suffixes, plan_),
        kind.keys);
  }

  void add_sink(const Setting& part) {
    add(read_sink(part, plan_), registry().sinks.of(part).keys);
  }

  LogicalPlan& plan_;
  std::vector<UnwiredNode> nodes_;
};

}  // namespace

ValueType query_type() {
  using namespace value;
  return document({
      {"name", text(), "For metrics and rendered files; by default the file's"},
      {"sources", section_of(filled_map_of(source_type())), "By name", required},
      {"operators", section_of(map_of(registry().operators.type({nodes_key()}))), "By name"},
      {"sinks", section_of(filled_map_of(sink_type())), "By name", required},
      {"params", map_of(text()), "For each $name of the expressions, a literal of SQL"},
      {"runtime", runtime_type(), "Transports, waiting, threads and limits"},
  });
}

LogicalPlan read_json_query(const Document& query) {
  const Setting root(query);
  query_type().check(root);
  std::vector<Setting> parts;
  for (const Setting& section : root.members()) {
    if (section.key() == "sources" || section.key() == "operators" || section.key() == "sinks")
      std::ranges::copy(section.members(), std::back_inserter(parts));
  }
  LogicalPlan plan = start_plan(query, parts);
  plan.nodes = wire(PartReader(plan).read(root));
  refuse_file_clashes(plan, query.file());
  refuse_endless_waits(plan);
  if (plan.runtime.state_ttl)
    root["runtime"]["state_ttl"].refuse("it is for SQL; bound a JSON query's state with windows");
  return place(write_changes(std::move(plan)));
}

}  // namespace swell
