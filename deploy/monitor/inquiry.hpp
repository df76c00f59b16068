// What a monitor asks of the nodes, besides their figures.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "plan/settings/document.hpp"

namespace swell {

struct Inquiry {
  enum class Kind : uint32_t {
    figures,
    streams,  // Adds `streams`, and the last `rejects`.
    plan,     // Adds `plan`.
    sample,   // Adds the `sample` of one plan node.
  };

  Kind kind = Kind::figures;
  uint32_t plan_node = 0;
};

// Gives, now or later, a snapshot of each node. One that did not answer has only `node` and
// `trouble`.
using TakeSnapshots = std::function<void(Inquiry, std::function<void(std::vector<Json>)>)>;

}  // namespace swell
