// What the agent of a source, operator or sink shares with its node.
#pragma once

#include <atomic>
#include <functional>
#include <variant>

#include "engine/graph/failure.hpp"
#include "engine/graph/graph.hpp"
#include "transport/core/counter.hpp"

namespace swell {

// The part knows its columns and accepts them.
struct PartBound {
  PartId part;
};

// The part has handled its last row.
struct PartEnded {
  PartId part;
};

using Event = std::variant<PartBound, PartEnded, Failure>;

// Called from any of a node's threads. Each thread's events must be handled in order.
using Report = std::function<void(Event)>;

struct PartState {
  PartId id;
  const std::string& name;
  const std::string& label;
  const Report& report;

  std::atomic<bool> gate_open{false};           // Written by the node, which then rings.
  std::atomic<bool> stopped_by_failure{false};  // Likewise, before it stops a source.
  std::optional<Port> late_output = {};

  // Written by the agent.
  Counter rows_in = {};
  Counter rows_out = {};
  Counter bad_rows = {};
  Counter late_rows = {};
  Counter peak_state_bytes = {};
  std::atomic<Instant> first_row{never};  // Of a source.
  std::atomic<Instant> ended{never};      // Of a sink.

  void report_bound() const { report(PartBound{id}); }
  void report_ended() const { report(PartEnded{id}); }
  void report_current_exception() const { report(Failure::from_current_exception(label)); }
};

}  // namespace swell
