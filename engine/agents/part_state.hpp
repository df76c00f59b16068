// What the agent of a source, operator or sink shares with its node.
#pragma once

#include <atomic>
#include <memory>

#include "engine/agents/backlog_gauge.hpp"
#include "engine/agents/live_latency.hpp"
#include "engine/agents/work_timer.hpp"
#include "engine/checkpoint/part_saver.hpp"
#include "engine/graph/event.hpp"
#include "engine/graph/graph.hpp"
#include "transport/core/counter.hpp"
#include "transport/core/instant.hpp"

namespace swell {

struct PartState {
  PartId id;
  const Part& part;
  const Report& report;
  std::atomic<size_t>& running_parts;  // How many of the node's parts have not yet ended.

  // The control thread writes these fields before it opens the gate, and the agent reads them only
  // afterwards.
  std::unique_ptr<Source> source = {};
  MakeOperator make_operator = {};
  std::unique_ptr<Sink> sink = {};
  PartSaver* saver = nullptr;  // Null unless checkpoints hold the part.

  size_t sink_columns = 0;  // How many columns of a sink's input are not hidden.

  // The control thread writes these three flags. It rings the agent after it opens the gate.
  std::atomic<bool> gate_open{false};
  std::atomic<bool> is_suspended{false};        // Set before stopping a source that is not to end.
  std::atomic<bool> stopped_by_failure{false};  // Set before a failure stops a source.

  // The agent writes the remaining fields.
  Counter rows_in = {};
  Counter rows_out = {};
  Counter bad_rows = {};
  Counter late_rows = {};
  Counter expired_keys = {};
  Counter peak_state_bytes = {};
  std::atomic<size_t> state_bytes{0};
  std::atomic<EventTime> watermark{min_time};  // The last watermark that the part gave.
  IdleClock idle = {};
  // The time that workers have spent on parallel copies of the part.
  std::atomic<int64_t> parallel_work_ns{0};
  BacklogGauge backlog = {};
  std::unique_ptr<LiveLatency> latency = {};  // Only for a sink whose rows say when they were made.
  // When a source gave its first row, or another part took its first.
  std::atomic<Instant> first_row{never};
  std::atomic<Instant> ended{never};  // When a source or a sink ended.

  void report_ended() const {
    if (running_parts.fetch_sub(1) == 1) report(Drained());
  }
  // Takes the counts from the checkpoint. Call it before the part has had a row.
  void restore_counts() {
    bad_rows.add(saver->last().bad_rows);
    late_rows.add(saver->last().late_rows);
  }
  uint64_t all_bad_rows() const { return bad_rows.get() + (source ? source->skipped_rows() : 0); }
  void save_counts(SavedPart& saved) const {
    saved.bad_rows = all_bad_rows();
    saved.late_rows = late_rows.get();
  }

  void report_current_exception() const { report(Failure::from_current_exception(part.label)); }

  // Called on the control thread.
  void stop_source() const {
    if (source && (!part.outlasts_stop || stopped_by_failure.load())) source->stop();
  }
};

}  // namespace swell
