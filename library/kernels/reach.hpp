// Walks a graph of kernels.
#pragma once

#include <set>
#include <vector>

#include "engine/schedule/kernel.hpp"

namespace swell {

// The kernels that one or more steps lead to, where `steps_from` gives those that one does.
std::set<KernelId> reached_from(KernelId start, const auto& steps_from) {
  std::set<KernelId> reached;
  for (std::vector<KernelId> next{start}; !next.empty();) {
    const KernelId kernel = next.back();
    next.pop_back();
    for (const KernelId other : steps_from(kernel)) {
      if (reached.insert(other).second) next.push_back(other);
    }
  }
  return reached;
}

}  // namespace swell
