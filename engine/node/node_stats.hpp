// What a node has measured so far.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/agents/live_latency.hpp"
#include "engine/graph/graph.hpp"
#include "engine/queue/lane.hpp"
#include "engine/run/runner.hpp"

namespace swell {

struct PartStats {
  PartId part;
  uint64_t rows_in;
  uint64_t rows_out;
  uint64_t bad_rows;
  Instant first_row;  // `never` unless it is a source that has given one.
  Instant ended;      // `never` unless it is a source or a sink that has ended.
  uint64_t late_rows = 0;
  uint64_t peak_state_bytes = 0;
  uint64_t expired_keys = 0;
  Duration busy = {};
  size_t state_bytes = 0;
  EventTime watermark = min_time;
  Backlog backlog = {};
  const LiveLatency* latency = nullptr;  // It lasts as long as the node.
};

// As the sending node sees it.
struct LinkStats {
  Link link;
  bool shares_memory;
  uint64_t frames;
  uint64_t bytes;
  uint64_t credit_messages;
  Duration credit_stall;
  Duration write_stall = {};
  uint64_t reconnects = 0;
};

// A stream that is produced on this node, or arrives at it.
struct StreamStats {
  StreamId stream;
  uint64_t rows;
  double fill;  // How full the stream's fullest lane is.
};

struct QueueStats {
  std::string name;
  QueueMode mode;
  uint64_t switches;
  uint64_t rollbacks;
};

// These figures cover the whole query, and not one node.
struct CheckpointStats {
  uint64_t completed = 0;  // Counted since the nodes last started.
  std::optional<uint64_t> restored_from = {};
  uint64_t restarts = 0;
  uint64_t last_bytes = 0;
  Duration last_duration = {};
  std::optional<int64_t> completed_at = {};  // In nanoseconds since 1970.
};

struct NodeStats {
  std::vector<PartStats> parts;
  std::vector<LinkStats> links;
  std::vector<ThreadStats> threads;
  std::vector<QueueStats> queues;

  std::optional<CheckpointStats> checkpoints;
  std::optional<double> joules;        // The whole machine's energy, where RAPL can be read.
  std::optional<double> governed_ghz;  // The clock that a governor has set.
  std::optional<double> mean_governed_ghz;
};

}  // namespace swell
