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
  std::filesystem::path input = {};  // A local file for the script's standard input.

  // The results. A login shell may print anything, so `answers` holds only the lines that the
  // script wrote with the shell function `say`.
  int status = 0;
  std::vector<std::string> answers = {};
  std::string errors = {};

  // Throws std::runtime_error unless the script exited with status 0.
  void check() const;
};

// Throws Interrupted.
void run_on_hosts(const Access& access, std::vector<HostScript>& scripts);

}  // namespace swell
