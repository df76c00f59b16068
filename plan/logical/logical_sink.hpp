// A sink as a query describes it: all that the planner and the commands need to know of it.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/graph.hpp"
#include "format/table/changing_table.hpp"

namespace swell {

struct Measurement;

// How a sink is to be given changes.
struct WrittenChanges {
  bool are_asked_for = false;  // Even for rows that are only ever inserted.
  bool is_debezium = false;
  std::vector<std::string> primary_key = {};
};

struct LogicalSink {
  // Called only on the sink's own node. Throws if the output could not be written.
  std::function<std::unique_ptr<Sink>(bool shares_stdout)> make;

  bool blocks = false;       // It may wait for a disk or a pipe.
  bool writes_text = false;  // It writes text, in which a whole number is alike in every type.
  std::vector<std::string> modules = {};  // The modules that the sink loads.
  // A sink is sent every column. If it looks at only some of them, these are their names.
  std::optional<std::vector<std::string>> looks_at = {};

  std::optional<std::filesystem::path> path = {};  // Its key `path`.
  // The files that the sink writes. Standard output is /dev/stdout.
  std::vector<std::filesystem::path> files = {};
  bool is_stdout = false;                      // Any number of such sinks may write there.
  bool needs_checkpoints = false;              // Its key `delivery` asks for what only those give.
  bool quotes_line_ends = false;               // A row of its text may span several lines.
  std::optional<WrittenChanges> changes = {};  // Absent if it cannot take any.
  // Takes the place of `make` for changes, if the sink may show the table that they add up to.
  std::function<std::unique_ptr<Sink>(const TableOrder&, bool shares_stdout)> make_view = {};
  std::shared_ptr<Measurement> measurement = {};  // Where it leaves figures for the stats.
  // If no later run could go on with its output: why, and what to do instead.
  std::optional<std::string> why_written_once = {};
  std::filesystem::path example_file =
      {};  // Like those that it writes, if it makes up their names.
};

}  // namespace swell
