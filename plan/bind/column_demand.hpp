// Works out, from the sinks back to the sources, which fields of each stream something needs.
#pragma once

#include <vector>

#include "plan/logical/logical_plan.hpp"

namespace swell {

// Each level of demand includes the levels before it.
enum class Demand : uint8_t {
  none,
  carried,  // Only passed to a sink that does not look at it, or to an operator not yet bound.
  // From here on, the field is looked at.
  written,  // As text.
  compared,
  averaged,
  read,
};

class ColumnDemand {
 public:
  explicit ColumnDemand(const LogicalPlan& plan);

  // For each field.
  const std::vector<Demand>& of(StreamRef stream) const {
    return demands_[stream.producer][stream.port];
  }

 private:
  Demand demand_on_every_input(const LogicalPlan& plan, size_t index) const;
  std::vector<Demand> demand_on_inputs(const LogicalPlan& plan, size_t index) const;

  std::vector<std::vector<std::vector<Demand>>> demands_;  // By plan node and port.
};

// Null unless the plan node is a bound operator that says how it uses its columns.
const ColumnUse* column_use_of(const PlanNode& node);

// The fields of all of a plan node's inputs, as a ColumnUse numbers them.
std::vector<const Field*> input_fields(const LogicalPlan& plan, const PlanNode& node);

}  // namespace swell
