#include "deploy/monitor/dashboard.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "data/suggestion.hpp"

namespace swell {
namespace {

using Row = std::vector<std::string>;

constexpr const char* mark = "<- bottleneck";

// Nothing in a name may drive the terminal.
std::string shown(const std::string& text) {
  const std::string quoted = quote(text);
  return quoted.substr(1, quoted.size() - 2);
}

size_t width_of(const std::string& text) {
  return static_cast<size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

// `alignment` has a < or a > for each column. A row with fewer cells may run over.
std::string table(std::string_view alignment, const std::vector<Row>& rows) {
  if (rows.size() == 1) return "";
  std::vector<size_t> widths(alignment.size());
  for (const Row& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text = "\n";
  for (const Row& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      text += (alignment[i] == '<' ? row[i] + padding : padding + row[i]) + "  ";
    }
    text += row.back();
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string whole(double number) {
  return number < 0
             ? ""
             : fmt::to_string(fmt::group_digits(static_cast<uint64_t>(std::llround(number))));
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

}  // namespace

std::string draw_dashboard(const Activity& activity) {
  std::vector<Row> nodes{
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
  std::vector<Row> parts{{"PART", "NODE", "IN/S", "OUT/S", "ROWS", "BAD", ""}};
  for (const PartActivity& part : activity.parts) {
    parts.push_back({shown(part.name), shown(part.node), whole(part.rate_in), whole(part.rate_out),
                     whole(static_cast<double>(part.rows)),
                     part.rate_in < 0 ? whole(static_cast<double>(part.bad)) : "", ""});
  }
  std::vector<Row> links{{"LINK", "STREAM", "TRANSPORT", "MB/S", "FRAMES/S", "CREDIT STALL",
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
         table("<<>><<<><", nodes) + table("<<>>>><", parts) + table("<<<>>>>><", links);
}

}  // namespace swell
