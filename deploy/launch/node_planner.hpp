// Gathers the reports of all nodes, and plans as soon as they say all that a gate needs.
#pragma once

#include <functional>
#include <set>

#include "deploy/launch/sampler.hpp"
#include "plan/place/physical_plan.hpp"

namespace swell {

class NodePlanner {
 public:
  // `sampler` must outlive this.
  NodePlanner(const LogicalPlan& query, NodeId node, Sampler& sampler);

  Catalog& catalog() { return catalog_; }

  // Throws Malformed.
  void add_report(const std::string& report) { catalog_.add(NodeReport::decode(report)); }

  struct Planned {
    PhysicalPlan plan;
    std::vector<GateId> gates;  // The gates that this plan is the first to bind.
  };

  // Has the sampler find whatever the reports so far allow. Gives a plan if that has gate 0 bound
  // for the first time; or, with `later_gates`, any other gate. Throws Failed.
  std::optional<Planned> advance(bool later_gates);

  // While gate 0 still waits for a source, so that the wait hides no mistake: binds what can be
  // bound, tries the node's sinks, and says what it waits for. Throws Failed.
  void check_while_waiting() const;

 private:
  bool has_first_sources() const;  // Every source of gate 0 has a known schema.

  LogicalPlan query_;
  NodeId node_;
  Sampler& sampler_;
  Catalog catalog_;
  std::set<GateId> waiting_gates_;
};

}  // namespace swell
