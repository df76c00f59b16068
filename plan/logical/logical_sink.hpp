// A sink as a query describes it: all that the planner and the commands need to know of it.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/graph.hpp"

namespace swell {

struct Measurement;

struct LogicalSink {
  // Called only on the sink's own node. Throws if the output could not be written.
  std::function<std::unique_ptr<Sink>(bool shares_stdout)> make;

  bool blocks = false;       // It may wait for a disk or a pipe.
  bool writes_text = false;  // So it writes a whole number alike in every type.
  // A sink is sent every column. If it looks at only some of them, these are their names.
  std::optional<std::vector<std::string>> looks_at = {};

  std::optional<std::filesystem::path> path = {};  // Its key `path`.
  std::vector<std::filesystem::path> files = {};  // That it writes. Standard output is /dev/stdout.
  bool is_stdout = false;                         // Any number of such sinks may write there.
  bool quotes_line_ends = false;                  // A row of its text may span several lines.
  std::shared_ptr<Measurement> measurement = {};  // Where it leaves figures for the stats.
};

}  // namespace swell
