// Splits a node's keyed operators among its workers. Each becomes a splitter, a copy for each
// worker, and mergers. Only the node knows of this, so its peers need not know how many it has.
#pragma once

#include <optional>
#include <vector>

#include "engine/graph/graph.hpp"

namespace swell {

// Something that runs on a node, for a part of the graph.
struct Task {
  enum class Role {
    whole,
    splitter,
    copy,          // The copies' counts are the part's.
    first_merger,  // It speaks for the part, as being bound and having ended.
    other_merger,
  };

  PartId of;
  Part part;
  Role role = Role::whole;
  std::optional<size_t> worker = {};  // That owns its keys.
};

// The tasks of `node`, upstream first. The streams between them are added to `streams`.
std::vector<Task> tasks_of(const Graph& graph, NodeId node, size_t workers,
                           std::vector<Stream>& streams);

}  // namespace swell
