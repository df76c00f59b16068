// The files that make up this program, for a host that lacks them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace swell {

struct ProgramFiles {
  struct File {
    std::filesystem::path path;
    std::string sha256;
  };

  // With the module of that transport, if it has one.
  static ProgramFiles of_this_program(const std::string& transport);

  // The shared libraries that are loaded, apart from the C library, which is its host's own.
  static std::vector<std::filesystem::path> libraries();

  std::vector<File> files;  // The program is first.
};

}  // namespace swell
