#include "deploy/monitor/dashboard.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "deploy/monitor/text_table.hpp"

namespace swell {
namespace {

constexpr const char* mark = "<- bottleneck";

// Nothing in a name may drive the terminal.
std::string shown(const std::string& text) {
  const std::string quoted = quote(text);
  return quoted.substr(1, quoted.size() - 2);
}

std::string whole(double number) {
  return number < 0
             ? ""
             : fmt::to_string(fmt::group_digits(static_cast<uint64_t>(std::llround(number))));
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

}  // namespace

std::string draw_dashboard(const Activity& activity) {
  std::vector<TableRow> nodes{
      {"NODE", "STATE", "CORES", "PEAK MiB", "WAIT", "QUEUES", "BUSIEST", "BUSY", ""}};
  for (const NodeActivity& node : activity.nodes) {
    if (node.busiest_thread.empty()) {
      nodes.push_back({shown(node.name), "unreachable: " + node.state});
      continue;
    }
    nodes.push_back({shown(node.name), node.state, fmt::format("{:.2f}", node.cores),
                     whole(node.rss_mb), node.wait, node.queues, node.busiest_thread,
                     percent(node.busy), node.is_bottleneck ? mark : ""});
  }
  std::vector<TableRow> parts{{"PART", "NODE", "IN/S", "OUT/S", "ROWS", "BAD", ""}};
  for (const PartActivity& part : activity.parts) {
    parts.push_back({shown(part.name), shown(part.node), whole(part.rate_in), whole(part.rate_out),
                     whole(static_cast<double>(part.rows)),
                     part.rate_in < 0 ? whole(static_cast<double>(part.bad)) : "", ""});
  }
  std::vector<TableRow> links{{"LINK", "STREAM", "TRANSPORT", "MB/S", "FRAMES/S", "CREDIT STALL",
                               "WRITE STALL", "RECONNECTS", ""}};
  for (const LinkActivity& link : activity.links) {
    links.push_back({shown(link.from) + " -> " + shown(link.to), shown(link.stream), link.transport,
                     fmt::format("{:.1f}", link.byte_rate / 1e6), whole(link.frame_rate),
                     percent(link.credit_stall), percent(link.write_stall),
                     std::to_string(link.reconnects), link.is_bottleneck ? mark : ""});
  }
  const auto running = std::ranges::count(activity.nodes, "running", &NodeActivity::state);
  return fmt::format("{}{} of {} nodes running\n",
                     activity.query.empty() ? "" : "query " + shown(activity.query) + ": ", running,
                     activity.nodes.size()) +
         text_table("<<>><<<><", nodes) + text_table("<<>>>><", parts) +
         text_table("<<<>>>>><", links);
}

}  // namespace swell
