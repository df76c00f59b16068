#include "deploy/experiment/instances.hpp"

#include <algorithm>
#include <csignal>
#include <deque>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace swell {
namespace {

constexpr Duration time_to_stop = std::chrono::seconds(10);

class Instance {
 public:
  Instance(std::vector<std::string> words, const std::filesystem::path& query)
      : process_(command_of(std::move(words), query)) {}

  bool running() { return process_.running(); }
  void signal(int signal) const { process_.signal(signal); }

  Json stats(Duration limit) {
    if (running()) {
      Json stats =
          failed_run(fmt::format("it was still running at the timeout of {}s", to_seconds(limit)));
      stats["timed_out"] = true;
      return stats;
    }
    Json stats = Json::parse(stats_.text(), nullptr, false);
    if (stats.is_object()) return stats;
    const std::string said = log_.text();
    return failed_run("it ended without its stats" +
                      (said.empty() ? "" : ": " + said.substr(0, said.find('\n'))));
  }

 private:
  Command command_of(std::vector<std::string> words, const std::filesystem::path& query) const {
    words.insert(words.end(), {"--stats", stats_.path(), "--", query.string()});
    return {.words = std::move(words),
            .program = "/proc/self/exe",
            .errors = log_.descriptor(),
            .also = stats_.descriptor()};
  }

  Capture stats_;
  Capture log_;
  Subprocess process_;
};

}  // namespace

std::vector<Json> run_instances(const std::filesystem::path& query,
                                const std::vector<std::string>& overrides, size_t count,
                                Duration limit, const Venue& venue) {
  const bool remote = !venue.cluster.empty();
  std::deque<Instance> instances;
  while (instances.size() < count) {
    std::vector<std::string> words{"swell", remote ? "deploy" : "run", "--quiet"};
    if (remote)
      words.insert(words.end(), {"--cluster=" + venue.cluster, "--via=" + venue.via,
                                 fmt::format("--port-offset={}", instances.size())});
    for (const std::string& assignment : overrides) words.push_back("--set=" + assignment);
    instances.emplace_back(std::move(words), query);
  }
  const auto all_ended = [&instances] {
    return std::ranges::none_of(instances, &Instance::running);
  };
  wait_for_subprocesses(Clock::now() + limit, all_ended);

  std::vector<Json> stats;
  stats.reserve(count);
  for (Instance& instance : instances) stats.push_back(instance.stats(limit));
  // Nodes on other hosts would outlive a kill for a moment, and be in the next run's way.
  if (remote) {
    for (const Instance& instance : instances) instance.signal(SIGTERM);
    wait_for_subprocesses(Clock::now() + time_to_stop, all_ended);
  }
  return stats;
}

Json failed_run(const std::string& why) { return {{"status", "failed"}, {"error", why}}; }

}  // namespace swell
