// What running some nodes gives back.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <nlohmann/json.hpp>

#include "engine/control/lifecycle.hpp"
#include "plan/settings/document.hpp"

namespace swell {

struct RunResult {
  Outcome outcome;
  std::vector<Json> nodes;  // Each node's node_figures().
  // The run failed by losing a node, and nobody had asked it to stop.
  bool has_lost_a_node = false;
};

// For a process to tell its parent.
Json to_report(const Outcome& outcome);
Outcome outcome_in(const Json& report);
// On one line, with its end.
std::string line_of(const Json& report);

// The exception that is being handled, which kept a run from starting.
Failure failure_to_start();

// Is given the figures so far, at this interval. If it is empty, no timer runs.
using ShowProgress = std::function<void(std::span<const Json> nodes)>;
inline constexpr Duration progress_interval = std::chrono::milliseconds(250);

}  // namespace swell
