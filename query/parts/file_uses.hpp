// The data files that a query names, for the commands that move a query to machines where
// those files lie at other paths.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plan/logical/logical_plan.hpp"

namespace swell {

struct FileUse {
  std::string part;
  NodeId node;
  bool is_sink;
  bool followed;
  std::filesystem::path written;  // As the query has it.
  std::filesystem::path here;     // Absolute.
  bool is_table = false;
  std::string section = {};  // The section of the query that has the part.

  // Changes the path in the root of a query.
  void move_to(const std::filesystem::path& path, Json& root) const;
};

// Not standard input or output.
std::vector<FileUse> file_uses(const LogicalPlan& plan);

// Names the checkpoint folder in the root of a query, if it has one: by default, as it is found
// here.
void move_checkpoints(const LogicalPlan& plan, Json& root, const std::filesystem::path& path = {});

}  // namespace swell
