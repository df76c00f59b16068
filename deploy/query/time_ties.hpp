// Works out which operators may leave an input waiting while it is far ahead in time.
//
// Such an operator ties its inputs' sources together: one can then hold another up. That cannot
// deadlock so long as the ties form no cycle, so only the first operator where they meet may do it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "engine/graph/graph.hpp"

namespace swell {

// Those that feed a stream, each by any number of its own.
using TimedSources = std::set<size_t>;

class TimeTies {
 public:
  // For an operator, after all of those that it reads.
  Clocks tie(const std::vector<TimedSources>& inputs);

 private:
  size_t root_of(size_t source);

  std::map<size_t, size_t> tied_to_;
};

}  // namespace swell
