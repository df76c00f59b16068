// The `caller` source: Arrow's arrays, from the program that runs the query in its own process.
#pragma once

#include <memory>

#include "engine/graph/scanner.hpp"
#include "engine/queue/handoff.hpp"
#include "format/arrow/arrow_cursor.hpp"
#include "format/core/read_options.hpp"

namespace swell {

// The first chunk gives the columns, and may have no rows.
struct CallerTable {
  explicit CallerTable(bool is_live) : live(is_live) {}

  const bool live;
  bool is_read = false;  // By the query. Planning sets it.
  Handoff<ArrowChunk> chunks;
};

std::unique_ptr<Scanner> make_caller_source(std::shared_ptr<CallerTable> table,
                                            ReadOptions options);

}  // namespace swell
