// Does all that a run does before its first row moves, in one process, and writes nothing: samples
// the sources, plans, and has each sink accept its columns.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/checkpoint/manifest.hpp"
#include "plan/bind/catalog.hpp"
#include "plan/place/physical_plan.hpp"

namespace swell {

struct DryRun {
  PhysicalPlan plan;
  Catalog catalog;
  std::map<StableId, std::string> findings;  // What was detected of each source.
  // Why the columns of a stream cannot be known here. It is bound as if its source were empty, so
  // that all that does not depend on those columns is still checked.
  std::map<StreamRef, std::string> unknown;
  std::optional<Manifest> checkpoint = {};  // The checkpoint that a run would go on from.
};

// The files of a node that `is_remote` need not be on this machine. Throws Failed.
DryRun dry_run(const LogicalPlan& placed, std::span<const size_t> workers,
               const std::function<bool(NodeId)>& is_remote);

}  // namespace swell
