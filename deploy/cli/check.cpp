// swell check

#include <cerrno>
#include <cstdio>
#include <optional>
#include <system_error>

#include "deploy/cli/commands.hpp"
#include "deploy/query/explain.hpp"

namespace swell {

int check_command(const Arguments& arguments) {
  const Plan plan = plan_query(Document(arguments.query, arguments.overrides));
  std::optional<Cluster> cluster;
  if (!arguments.cluster.empty()) {
    cluster = read_cluster(Document(arguments.cluster), plan.graph.nodes);
  }
  const std::string text = explain(plan, cluster ? &*cluster : nullptr);
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) {
    throw std::system_error(errno, std::generic_category(), "cannot write standard output");
  }
  return exit_done;
}

}  // namespace swell
