#include "plan/resume/lineage.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/ascii.hpp"
#include "data/checksum.hpp"

namespace swell {

namespace {

bool mentions(std::string text, std::string name) {
  for (std::string* each : {&text, &name})
    std::ranges::transform(*each, each->begin(), ascii_lower);
  const auto is_in_word = [&](size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + name.size())) return true;
  }
  return false;
}

// Directly, or through another such column.
std::set<std::string> redefined_columns(const Lineage& saved, const Lineage& now) {
  std::set<std::string> names;
  for (const auto& [one, other] :
       {std::pair(&saved.definitions, &now.definitions), {&now.definitions, &saved.definitions}}) {
    for (const auto& [name, value] : *one) {
      if (!other->contains(name) || other->at(name) != value) names.insert(name);
    }
  }
  for (size_t before = 0; std::exchange(before, names.size()) != names.size();) {
    for (const auto& entry : now.definitions) {
      if (std::ranges::any_of(
              names, [&](const std::string& name) { return mentions(entry.second, name); }))
        names.insert(entry.first);
    }
  }
  return names;
}

uint64_t digest_of_step(const PlanNode& node, uint64_t seed) {
  const Setting select = node.setting["select"];
  const std::string step =
      node.source() ? node.name : node.type + node.detail + (select ? select.json().dump() : "");
  return checksum_of(std::as_bytes(std::span(step)), seed);
}

// For each plan node, a digest of the steps that have made the changes that it gives or writes, or
// 0. The order of a union's branches does not count, nor do the steps that only merge changes.
std::vector<uint64_t> digests_of_changes(const LogicalPlan& plan,
                                         const std::set<StreamRef>& changing) {
  std::vector<uint64_t> digests;
  for (const PlanNode& node : plan.nodes) {
    const bool makes_changes = changing.contains({digests.size()}) && !is_for_a_sink(node);
    uint64_t digest = makes_changes ? digest_of_step(node, 0) : 0;
    for (const StreamRef input : node.inputs) {
      if (takes_changes(node, input, changing)) digest += digests[input.producer];
    }
    digests.push_back(digest);
  }
  return digests;
}

}  // namespace

bool is_for_a_sink(const PlanNode& node) {
  return node.sink() || node.type == "upsert" || node.type == "net";
}

bool takes_changes(const PlanNode& node, StreamRef input, const std::set<StreamRef>& changing) {
  return changing.contains(input) || is_for_a_sink(node) || node.type == "label";
}

std::vector<Lineage> lineages_of(const LogicalPlan& plan) {
  const std::set<StreamRef> changing = plan.changing_streams();
  const std::vector<uint64_t> of_changes = digests_of_changes(plan, changing);
  std::vector<Lineage> taken;  // By each plan node.
  std::vector<Lineage> given;  // The same with its own work, and all its sources as one input's.
  for (const PlanNode& node : plan.nodes) {
    Lineage own;
    std::set<std::string> sources;
    if (node.source()) sources.insert(node.name);
    for (const StreamRef input : node.inputs) {
      const Lineage& before = given[input.producer];
      own.sources.push_back(before.sources[0]);
      sources.insert(before.sources[0].begin(), before.sources[0].end());
      own.definitions.insert(before.definitions.begin(), before.definitions.end());
      if (takes_changes(node, input, changing) &&
          own.change_filters.find(before.change_filters) == std::string::npos)
        own.change_filters += before.change_filters;
      own.upstream = checksum_of(bytes_of(before.upstream), own.upstream);
    }
    if (node.sink()) own.upstream = of_changes[taken.size()];
    const auto* op = std::get_if<OperatorNode>(&node.op);
    taken.push_back(op && op->phase == Phase::final ? taken[node.inputs[0].producer] : own);
    own = taken.back();

    own.sources = {{sources.begin(), sources.end()}};
    for (const auto& [name, value] : node.computes)
      own.definitions[name] = own.definitions[name] + " " + value;
    if (node.type == "filter" && changing.contains(node.inputs[0]))
      own.change_filters +=
          "(" + normalized_expression(plan.is_script ? node.detail : node.setting["where"].text()) +
          ")";
    own.upstream = digest_of_step(node, own.upstream);
    given.push_back(std::move(own));
  }
  return taken;
}

std::optional<std::string> lineage_misfit(const Lineage& saved, const Lineage& now,
                                          std::span<const StateTable> tables) {
  if (tables.empty()) return std::nullopt;
  for (size_t port = 0; port < std::min(saved.sources.size(), now.sources.size()); ++port) {
    const std::vector<std::string>& before = saved.sources[port];
    if (std::ranges::find_first_of(before, now.sources[port]) != before.end()) continue;
    return fmt::format("it had rows of {} where it now has those of {}", fmt::join(before, ", "),
                       fmt::join(now.sources[port], ", "));
  }
  if (saved.change_filters != now.change_filters)
    return "a filter of its changes is not the same, so their deletes would not match the rows "
           "that it has";
  for (const std::string& name : redefined_columns(saved, now)) {
    for (const StateTable& table : tables) {
      const auto uses_it = [&](const StateColumn& column) {
        return column.layout != Layout::none && mentions(column.name, name);
      };
      if (std::ranges::any_of(table.columns, uses_it))
        return "the column " + name + " is now computed differently";
    }
  }
  return std::nullopt;
}

}  // namespace swell
