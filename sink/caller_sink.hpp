// The `caller` sink: batches for the program that runs the query in its own process.
#pragma once

#include <memory>

#include "engine/graph/sink.hpp"
#include "engine/queue/handoff.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {

struct CallerResult {
  bool is_written = false;  // By the query. Planning sets it.
  std::shared_ptr<const Schema> schema = std::make_shared<Schema>();
  StopEvent has_schema;
  Handoff<Batch> batches;  // The rows of each are a run.
};

// It keeps its batches, so its node must have no links, whose credits those would hold.
std::unique_ptr<Sink> make_caller_sink(std::shared_ptr<CallerResult> result);

}  // namespace swell
