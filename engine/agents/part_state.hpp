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
  std::atomic<size_t>& running_parts;  // Of the node.

  // Written by the control thread before it opens the gate. The agent reads them only afterwards.
  std::unique_ptr<Source> source = {};
  MakeOperator make_operator = {};
  std::unique_ptr<Sink> sink = {};
  PartSaver* saver = nullptr;  // If checkpoints hold the part.

  size_t sink_columns = 0;  // Those of its input that are not hidden.

  std::atomic<bool> gate_open{false};     // Written by the control thread, which then rings.
  std::atomic<bool> is_suspended{false};  // Likewise, before it stops a source that is not to end.
  std::atomic<bool> stopped_by_failure{false};  // Likewise, before it stops a source.

  // Written by the agent.
  Counter rows_in = {};
  Counter rows_out = {};
  Counter bad_rows = {};
  Counter late_rows = {};
  Counter expired_keys = {};
  Counter peak_state_bytes = {};
  std::atomic<size_t> state_bytes{0};
  std::atomic<EventTime> watermark{min_time};  // The last that it gave.
  IdleClock idle = {};
  std::atomic<int64_t> parallel_work_ns{0};  // Of the workers that run copies of it at once.
  BacklogGauge backlog = {};
  std::unique_ptr<LiveLatency> latency = {};  // Of a sink whose rows say when they were made.
  std::atomic<Instant> first_row{never};      // That it gave, if it is a source, or else took.
  std::atomic<Instant> ended{never};          // Of a source or a sink.

  void report_ended() const {
    if (running_parts.fetch_sub(1) == 1) report(Drained());
  }
  // Before the part has had a row.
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

  // On the control thread.
  void stop_source() const {
    if (source && (!part.outlasts_stop || stopped_by_failure.load())) source->stop();
  }
};

}  // namespace swell
