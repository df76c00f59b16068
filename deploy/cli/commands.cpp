#include "deploy/cli/commands.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "plan/explain/warnings.hpp"
#include "query/json/json_query.hpp"
#include "transport/core/log.hpp"

namespace swell {

LogicalPlan read_and_warn(const Document& query) {
  LogicalPlan plan = read_query(query);
  for (const std::string& warning : query.warnings()) log_warning("{}", warning);
  for (const std::string& warning : warnings_about(plan)) log_warning("{}", warning);
  return plan;
}

int print_result(const std::string& text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) {
    throw std::system_error(errno, std::generic_category(), "cannot write standard output");
  }
  return exit_done;
}

}  // namespace swell
