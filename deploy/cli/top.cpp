// swell top
#include <sys/ioctl.h>

#include <thread>

#include <nlohmann/json.hpp>

#include "deploy/cli/commands.hpp"
#include "deploy/monitor/dashboard.hpp"
#include "deploy/monitor/survey.hpp"
#include "deploy/remote/allocation.hpp"

namespace swell {
namespace {

constexpr Duration refresh_interval = std::chrono::seconds(1);

std::vector<Json> take_snapshots(const Cluster& cluster) {
  ControlLoop loop;
  std::vector<Json> snapshots;
  survey(loop, cluster, [&](std::vector<Json> taken) {
    snapshots = std::move(taken);
    loop.stop();
  });
  loop.run();
  return snapshots;
}

// So that it does not scroll.
std::string fitted_to_terminal(std::string text) {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  size_t end = 0;
  for (int line = 2; line < size.ws_row && end < text.size(); ++line)
    end = text.find('\n', end) + 1;
  if (end > 0 && end < text.size()) text = text.substr(0, end) + "(--once shows the rest)\n";
  return "\x1b[H\x1b[2J" + text;
}

}  // namespace

int top_command(const Arguments& arguments) {
  const Document file(arguments.cluster);
  Cluster cluster = read_cluster(file, nodes_listed_in(file), placement_here(file));
  cluster.shift_ports(arguments.port_offset);
  if (cluster.nodes.empty()) throw UsageError(arguments.cluster + ": it lists no nodes");
  for (std::vector<Json> before = take_snapshots(cluster);;) {
    if (std::ranges::all_of(before, [](const Json& node) { return node.contains("trouble"); })) {
      const auto refusing =
          std::ranges::find_if(before, [](const Json& node) { return node.contains("refused"); });
      const Json& example = refusing == before.end() ? before[0] : *refusing;
      const std::string why = "node '" + example["node"].get<std::string>() +
                              "': " + example["trouble"].get<std::string>();
      if (refusing != before.end()) throw UsageError("refused by " + why);
      if (arguments.once) throw std::runtime_error("no node answers; " + why);
    }
    std::this_thread::sleep_for(refresh_interval);
    std::vector<Json> after = take_snapshots(cluster);
    const std::string text = draw_dashboard(activity_between(before, after));
    if (arguments.once) return print_result(text);
    print_result(isatty(STDOUT_FILENO) ? fitted_to_terminal(text) : text + "\n");
    if (std::ferror(stdout)) return exit_done;  // Its reader has left.
    before = std::move(after);
  }
}

}  // namespace swell
