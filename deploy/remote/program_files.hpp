// The files that make up this program, for a host that lacks them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plan/logical/logical_plan.hpp"

namespace swell {

struct ProgramFiles {
  struct File {
    std::filesystem::path path;
    std::string sha256;
  };

  // The running program, and the modules that the query loads.
  static ProgramFiles of_this_program(const LogicalPlan& plan);

  // The loaded shared libraries, except the C library: each host uses its own.
  static std::vector<std::filesystem::path> libraries();

  std::vector<File> files;  // The program is first.
};

}  // namespace swell
