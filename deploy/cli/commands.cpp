#include "deploy/cli/commands.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace swell {

int print_result(const std::string& text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) {
    throw std::system_error(errno, std::generic_category(), "cannot write standard output");
  }
  return exit_done;
}

}  // namespace swell
