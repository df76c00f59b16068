#include "deploy/monitor/activity.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace swell {
namespace {

constexpr double stalled_share = 0.25;
constexpr double saturated_share = 0.8;
constexpr double busy_share = 0.5;

std::string describe_queues(const Json& queues) {
  std::map<std::string, size_t> counts;
  for (const Json& queue : queues) ++counts[queue["mode"]];
  std::string text;
  for (const auto& [mode, count] : counts)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, mode);
  return text;
}

void add_node(const Json& earlier, const Json& now, Activity& activity) {
  // With nothing of the same process to compare with, every rate is 0.
  const bool comparable = earlier.contains("state") && earlier["state"] != "joining" &&
                          earlier["nodes"].front()["pid"] == now["nodes"].front()["pid"];
  const Json& before = comparable ? earlier : now;
  const double seconds = std::max(1e-9 * static_cast<double>(now["reported"].get<int64_t>() -
                                                             before["reported"].get<int64_t>()),
                                  1e-9);
  const auto rate = [seconds](const Json& from, const Json& to, const char* key) {
    return to.contains(key) ? std::max(0.0, to[key].get<double>() - from.value(key, 0.0)) / seconds
                            : -1;
  };

  const Json& process = now["nodes"].front();
  const Json& process_before = before["nodes"].front();
  NodeActivity node{now["node"],       now["state"], rate(process_before, process, "cpu_s"),
                    process["rss_mb"], now["wait"],  describe_queues(process["queues"]),
                    "control"};
  for (size_t i = 0; i < std::min(process["threads"].size(), process_before["threads"].size());
       ++i) {
    const double busy =
        std::min(rate(process_before["threads"][i], process["threads"][i], "busy_s"), 1.0);
    if (i > 0 && busy <= node.busy) continue;
    node.busy = std::max(busy, 0.0);
    node.busiest_thread = process["threads"][i]["name"];
  }
  for (const auto& [section, in, out] : {std::tuple("sources", "", "rows"),
                                         {"operators", "rows_in", "rows_out"},
                                         {"sinks", "rows", ""}}) {
    for (const auto& [name, part] : now[section].items()) {
      const Json was = before[section].value(name, part);
      activity.parts.push_back({name, node.name, rate(was, part, in), rate(was, part, out),
                                part[*out ? out : in], part.value("bad", uint64_t{0})});
    }
  }
  for (size_t i = 0; i < std::min(now["links"].size(), before["links"].size()); ++i) {
    const Json& link = now["links"][i];
    const auto of = [&](const char* key) { return rate(before["links"][i], link, key); };
    activity.links.push_back({link["from"], link["to"], link["stream"], link["transport"],
                              of("bytes"), of("frames"), std::min(of("credit_stall_s"), 1.0),
                              std::min(of("write_stall_s"), 1.0), link["reconnects"]});
  }
  activity.query = now["query"];
  activity.nodes.push_back(node);
}

double stall_of(const LinkActivity& link) { return link.credit_stall + link.write_stall; }

}  // namespace

Activity activity_between(std::span<const Json> before, std::span<const Json> after) {
  Activity activity;
  for (size_t i = 0; i < after.size(); ++i) {
    if (after[i].contains("trouble")) {
      activity.nodes.push_back({after[i]["node"], after[i]["trouble"]});
    } else {
      add_node(before[i], after[i], activity);
    }
  }
  mark_bottleneck(activity);
  return activity;
}

// Backpressure stalls every link upstream of the cause, so the cause is where the stalls end.
void mark_bottleneck(Activity& activity) {
  const auto is_held_back = [&activity](const std::string& node) {
    return std::ranges::any_of(activity.links, [&](const LinkActivity& link) {
      return link.from == node && stall_of(link) >= stalled_share;
    });
  };
  LinkActivity* last_stalled = nullptr;
  for (LinkActivity& link : activity.links) {
    if (stall_of(link) < stalled_share || is_held_back(link.to)) continue;
    if (!last_stalled || stall_of(link) > stall_of(*last_stalled)) last_stalled = &link;
  }
  if (last_stalled) {
    const auto receiver = std::ranges::find(activity.nodes, last_stalled->to, &NodeActivity::name);
    const bool busy = receiver != activity.nodes.end() && receiver->busy >= busy_share;
    (busy ? receiver->is_bottleneck : last_stalled->is_bottleneck) = true;
    return;
  }
  const auto busiest = std::ranges::max_element(activity.nodes, {}, &NodeActivity::busy);
  if (busiest != activity.nodes.end() && busiest->busy >= saturated_share)
    busiest->is_bottleneck = true;
}

}  // namespace swell
