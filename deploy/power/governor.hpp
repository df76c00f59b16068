// Chooses a node's clock from what the node did in the last interval. It touches no machine.
#pragma once

#include <optional>
#include <vector>

#include "deploy/power/model.hpp"
#include "plan/logical/runtime.hpp"

namespace swell {

struct Governor {
  GovernorGoal goal;
  std::vector<double> clocks;  // In GHz, from the slowest.
  double budget_seconds;
  bool is_live = true;                  // A query that is not cannot fall behind.
  std::optional<Profile> profile = {};  // For `edp` and `ed2p`.

  double choose(const Work& work) const;
};

}  // namespace swell
