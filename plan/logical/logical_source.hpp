// A source as a query describes it: all that the planner and the commands need to know of it
// before it is opened.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/scanner.hpp"
#include "plan/logical/event_time.hpp"

namespace swell {

// What becomes of a source under checkpoints.
enum class Resuming {
  goes_on,
  loses_rows,  // Its input cannot be read again.
  refused,
};

struct LogicalSource {
  // Called only on the source's own node.
  std::function<std::unique_ptr<Scanner>()> make;

  bool live = false;            // It has no end of its own.
  bool learns_columns = false;  // Its columns come from live input, so are unknown at the start.
  bool blocks = false;          // It may wait for a disk or a pipe.
  bool can_prune = false;       // It heeds Scanner::settle().
  bool is_stdin = false;        // Only one source may read standard input.
  bool has_changes = false;     // Its rows are changes to a table.
  bool is_table = false;  // It is a lookup's table, and is read on each of the lookup's nodes.

  // Why it cannot run on several nodes, or nothing if it shares its splits among them.
  std::optional<std::string> why_single = "this source runs on one node";
  std::vector<std::string> modules = {};  // The modules that the source loads.
  bool has_server = false;
  // Its splits are fixed, so workers can share them: see Scanner::sibling().
  bool has_splits = false;
  bool is_unordered = false;  // Its splits may be read in any order, whatever reads its rows.

  bool starts_at_end = false;  // Where it starts depends on when, until a checkpoint says.
  Resuming resuming = Resuming::goes_on;
  std::optional<std::string> timezone = {};  // The zone of the times that are written without one.
  std::optional<Schema> errors = {};         // The schema of its bad rows, if it skips them.
  std::optional<EventTimeOptions> time = {};

  std::optional<std::filesystem::path> path = {};  // Its key `path`.
  // The files that the source reads. Standard input is /dev/stdin.
  std::vector<std::filesystem::path> files = {};

  // For experiments, a load generator gives KEY=VALUE settings. The first make it give the same
  // rows as in a run that gave `rows`, but flat out. The second make it keep a rate for a time.
  std::function<std::vector<std::string>(uint64_t rows)> unpaced = {};
  std::function<std::vector<std::string>(double rate, Duration length)> paced = {};
};

}  // namespace swell
