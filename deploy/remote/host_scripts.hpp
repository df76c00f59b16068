// Short scripts that are run on hosts, several at a time, before any node starts.
#pragma once

#include <filesystem>

#include "deploy/remote/access.hpp"

namespace swell {

struct HostScript {
  std::string host;
  std::string purpose;  // As in "cannot PURPOSE on HOST".
  std::string script;
  std::vector<std::string> arguments = {};
  std::filesystem::path input = {};  // A file here, for its standard input.

  // Its results. A login may print anything, so `answers` are only the lines that the script has
  // written with its function `say`.
  int status = 0;
  std::vector<std::string> answers = {};
  std::string errors = {};

  // Throws std::runtime_error unless it went well.
  void check() const;
};

// Throws Interrupted.
void run_on_hosts(const Access& access, std::vector<HostScript>& scripts);

}  // namespace swell
