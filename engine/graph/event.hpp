// What happens on a node that bears on the whole run.
#pragma once

#include <functional>
#include <string>
#include <variant>

#include "engine/graph/failure.hpp"
#include "engine/graph/graph.hpp"

namespace swell {

// The node has found out something that every node needs in order to plan, such as the columns of a
// source. The `report` means nothing to the engine.
struct Sampled {
  std::string report;
};

// The node's parts behind the gate are ready for rows.
struct Bound {
  GateId gate;
};

// One of the query's final limits has given its last row.
struct LimitEnded {};

// All of the node's parts have handled their last rows.
struct Drained {};

// The node's share of a checkpoint has come a step further. See Coordinator.
struct CheckpointStep {
  enum class Kind { wanted, saved, recorded, committed };

  Kind kind;
  uint64_t epoch;
  std::string report = {};
};

using Event = std::variant<Sampled, Bound, LimitEnded, Drained, CheckpointStep, Failure>;

// Called from any of a node's threads. Events must be handled in the order of the calls.
using Report = std::function<void(Event)>;

}  // namespace swell
