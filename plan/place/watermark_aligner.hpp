// Works out which operators may leave an input waiting while it is far ahead in time.
//
// Such an operator ties its inputs' sources together: one source can then hold another up. That
// cannot deadlock so long as the ties form no cycle, so only the first operator where two sources
// meet may do it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "engine/graph/graph.hpp"

namespace swell {

// The sources with event time that feed a stream, each by its index in the plan.
using TimedSources = std::set<size_t>;

class WatermarkAligner {
 public:
  // Called for each operator, after all the operators that it reads.
  WatermarkAlignment align(const std::vector<TimedSources>& inputs);

 private:
  size_t root_of(size_t source);

  std::map<size_t, size_t> tied_to_;
};

}  // namespace swell
