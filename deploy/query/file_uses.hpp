// The data files that a query names, for those who must move it to where they lie elsewhere.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "deploy/query/plan.hpp"

namespace swell {

struct FileUse {
  std::string part;
  NodeId node;
  bool is_sink;
  bool followed;
  std::filesystem::path written;  // As the query has it.
  std::filesystem::path here;     // Absolute.
  bool is_table = false;

  // Changes it in the root of a query.
  void move_to(const std::filesystem::path& path, Json& root) const;
};

// Not standard input or output.
std::vector<FileUse> file_uses(const Document& query, const Plan& plan);

}  // namespace swell
