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

std::string figure_or_blank(const Json& figures, const char* key, const auto& spell) {
  return figures.contains(key) ? spell(figures[key].get<double>()) : std::string();
}

std::string byte_size(double bytes) {
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  return bytes < 1 << 20 ? fmt::format("{:.1f} KiB", bytes / 1024)
                         : fmt::format("{:.1f} MiB", bytes / (1 << 20));
}

std::string time_span(double seconds) {
  if (std::abs(seconds) < 1) return fmt::format("{:.3g} ms", std::round(1e4 * seconds) / 10);
  if (seconds < 600) return fmt::format("{:.1f} s", seconds);
  return seconds < 2e5 ? fmt::format("{:.1f} h", seconds / 3600)
                       : fmt::format("{:.0f} d", seconds / 86400);
}

// The busiest first.
std::vector<TableRow> progress_rows(std::vector<PartActivity> parts) {
  std::ranges::stable_sort(parts, std::greater(), &PartActivity::busy);
  std::vector<TableRow> rows{{"PART", "NODE", "BUSY", "STATE", "LAG", "BACKLOG", "P99", ""}};
  for (const PartActivity& part : parts) {
    const Json& figures = part.figures;
    rows.push_back({shown(part.name), shown(part.node), percent(part.busy),
                    figure_or_blank(figures, "state_bytes", byte_size),
                    figure_or_blank(figures, "lag_s", time_span),
                    figure_or_blank(figures, "backlog_rows", whole) +
                        figure_or_blank(figures, "backlog_bytes", byte_size),
                    figure_or_blank(figures, "p99_s", time_span),
                    part.is_bottleneck ? "<- slowest" : ""});
  }
  return rows;
}

std::string describe_checkpoints(const Json& checkpoints) {
  if (checkpoints.is_null()) return "";
  return checkpoints.contains("age_seconds")
             ? " The last checkpoint is " + time_span(checkpoints["age_seconds"]) + " old."
             : " There is no checkpoint yet.";
}

}  // namespace

std::string draw_dashboard(const Activity& activity, size_t width) {
  std::vector<TableRow> nodes{
      {"NODE", "STATE", "CORES", "MiB", "WAIT", "QUEUES", "BUSIEST", "BUSY", ""}};
  for (const NodeActivity& node : activity.nodes) {
    if (node.busiest_thread.empty()) {
      nodes.push_back({shown(node.name), "unreachable: " + node.state});
      continue;
    }
    nodes.push_back({shown(node.name), node.state, fmt::format("{:.2f}", node.cores),
                     whole(node.rss_mb), node.wait, node.queues, node.busiest_thread,
                     percent(node.busy), node.is_bottleneck ? mark : ""});
  }
  std::vector<TableRow> parts{{"PART", "NODE", "IN/S", "OUT/S", "ROWS", "BAD", "LATE", ""}};
  for (const PartActivity& part : activity.parts) {
    parts.push_back({shown(part.name), shown(part.node), whole(part.rate_in), whole(part.rate_out),
                     whole(static_cast<double>(part.rows)),
                     part.rate_in < 0 || part.bad > 0 ? whole(static_cast<double>(part.bad)) : "",
                     figure_or_blank(part.figures, "late", whole), ""});
  }
  std::vector<TableRow> links{
      {"LINK", "STREAM", "VIA", "MB/S", "FRAMES/S", "CREDIT", "WRITE", "LOST", ""}};
  for (const LinkActivity& link : activity.links) {
    links.push_back({shown(link.from) + " -> " + shown(link.to), shown(link.stream), link.transport,
                     fmt::format("{:.1f}", link.byte_rate / 1e6), whole(link.frame_rate),
                     percent(link.credit_stall), percent(link.write_stall),
                     std::to_string(link.reconnects), link.is_bottleneck ? mark : ""});
  }
  const auto running = std::ranges::count(activity.nodes, "running", &NodeActivity::state);
  const std::string query = activity.query.empty() ? "" : "query " + shown(activity.query) + ": ";
  return wrapped(fmt::format("{}{} of {} nodes running", query, running, activity.nodes.size()),
                 width) +
         wrapped(verdict_on(activity) + describe_checkpoints(activity.checkpoints), width) +
         text_table("<<>><<<><", nodes, width) +
         text_table("<<>>>>><", progress_rows(activity.parts), width) +
         text_table("<<>>>>><", parts, width) + text_table("<<<>>>>><", links, width);
}

}  // namespace swell
