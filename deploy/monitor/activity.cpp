#include "deploy/monitor/activity.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "data/suggestion.hpp"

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

// By kind and name.
std::map<std::pair<std::string, std::string>, Json> progress_by_part(const Json& process) {
  std::map<std::pair<std::string, std::string>, Json> parts;
  for (const Json& part : process.value("parts", Json::array()))
    parts[{part["kind"], part["name"]}] = part;
  return parts;
}

// The bound of the bucket that it lies in, unless it is past them all.
std::optional<double> recent_p99_s(const Json& before, const Json& now) {
  if (!before.contains("latency") || !now.contains("latency")) return std::nullopt;
  const Json& bounds = now["latency"]["bounds_s"];
  std::vector<double> below{0};
  for (size_t i = 0; i <= bounds.size(); ++i)
    below.push_back(below.back() + now["latency"]["counts"][i].get<double>() -
                    before["latency"]["counts"][i].get<double>());
  if (below.back() <= 0) return std::nullopt;
  const auto bucket =
      static_cast<size_t>(std::ranges::lower_bound(below, 0.99 * below.back()) - below.begin());
  return bucket <= bounds.size() ? std::optional<double>(bounds[bucket - 1]) : std::nullopt;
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
  auto progress_now = progress_by_part(process);
  auto progress_before = progress_by_part(process_before);
  for (const auto& [section, in, out] : {std::tuple("sources", "", "rows"),
                                         {"operators", "rows_in", "rows_out"},
                                         {"sinks", "rows", ""}}) {
    for (const auto& [name, part] : now[section].items()) {
      const Json was = before[section].value(name, part);
      activity.parts.push_back({name, node.name, rate(was, part, in), rate(was, part, out),
                                part[*out ? out : in], part.value("bad", uint64_t{0})});
      PartActivity& added = activity.parts.back();
      added.kind = std::string(section, std::strlen(section) - 1);
      const Json& progress = progress_now[{added.kind, name}];
      const Json& earlier_progress = progress_before[{added.kind, name}];
      if (part.contains("late")) added.figures["late"] = part["late"];
      if (progress.is_null()) continue;
      if (!earlier_progress.is_null()) added.busy = rate(earlier_progress, progress, "busy_s");
      for (const char* key :
           {"state_bytes", "watermark_s", "lag_s", "backlog_rows", "backlog_bytes"}) {
        if (progress.contains(key)) added.figures[key] = progress[key];
      }
      if (const auto p99 = recent_p99_s(earlier_progress, progress)) added.figures["p99_s"] = *p99;
    }
  }
  if (now.contains("checkpoints")) activity.checkpoints = now["checkpoints"];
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

namespace {

// A frame that is lent on over shared memory keeps its first link's credit, so that link stalls for
// a node further on. Gives the links from `link` to the busiest node that may hold its frames.
std::vector<LinkActivity*> way_to_holder(Activity& activity, LinkActivity& link,
                                         const auto& busy_of) {
  std::vector<std::vector<LinkActivity*>> ways{{&link}};
  std::set<std::string> reached{link.to};
  for (size_t i = 0; i < ways.size() && link.transport == "shm"; ++i) {
    for (LinkActivity& next : activity.links) {
      if (next.from != ways[i].back()->to || next.transport != "shm" ||
          !reached.insert(next.to).second)
        continue;
      ways.push_back(ways[i]);
      ways.back().push_back(&next);
    }
  }
  return *std::ranges::max_element(ways, {},
                                   [&](const auto& way) { return busy_of(way.back()->to); });
}

// Backpressure stalls every link upstream of the cause, so the cause is where the stalls end.
void mark_node_or_link(Activity& activity) {
  const auto is_held_back = [&activity](const std::string& node) {
    return std::ranges::any_of(activity.links, [&](const LinkActivity& link) {
      return link.from == node && stall_of(link) >= stalled_share;
    });
  };
  LinkActivity* last_stalled = nullptr;
  for (LinkActivity& link : activity.links) {
    link.is_held = stall_of(link) >= stalled_share;
    if (!link.is_held || is_held_back(link.to)) continue;
    if (!last_stalled || stall_of(link) > stall_of(*last_stalled)) last_stalled = &link;
  }
  if (last_stalled) {
    const auto node_named = [&activity](const std::string& name) {
      return std::ranges::find(activity.nodes, name, &NodeActivity::name);
    };
    const auto busy_of = [&](const std::string& name) {
      return node_named(name) == activity.nodes.end() ? 0 : node_named(name)->busy;
    };
    const auto way = way_to_holder(activity, *last_stalled, busy_of);
    last_stalled->is_bottleneck = busy_of(way.back()->to) < busy_share;
    if (last_stalled->is_bottleneck) return;
    node_named(way.back()->to)->is_bottleneck = true;
    for (LinkActivity* link : way) link->is_held = true;
    return;
  }
  const auto busiest = std::ranges::max_element(activity.nodes, {}, &NodeActivity::busy);
  if (busiest != activity.nodes.end() && busiest->busy >= saturated_share)
    busiest->is_bottleneck = true;
}

std::string describe_part(const PartActivity& part) {
  return fmt::format("{} {} on node {}, {:.0f}% busy", part.kind, quote(part.name),
                     quote(part.node), 100 * part.busy);
}

}  // namespace

void mark_bottleneck(Activity& activity) {
  mark_node_or_link(activity);
  const auto node = std::ranges::find_if(activity.nodes, &NodeActivity::is_bottleneck);
  if (node == activity.nodes.end()) return;
  const auto time_taken = [&node](const PartActivity& part) {
    return part.node == node->name ? part.busy : 0;
  };
  const auto slowest = std::ranges::max_element(activity.parts, {}, time_taken);
  // Otherwise the node's time goes on its links.
  if (slowest != activity.parts.end() && time_taken(*slowest) >= node->busy / 4)
    slowest->is_bottleneck = true;
}

std::string verdict_on(const Activity& activity) {
  for (const NodeActivity& node : activity.nodes) {
    if (node.busiest_thread.empty())
      return fmt::format("Node {} does not answer.", quote(node.name));
  }
  if (const auto part = std::ranges::find_if(activity.parts, &PartActivity::is_bottleneck);
      part != activity.parts.end())
    return "The bottleneck is " + describe_part(*part) + ".";
  if (const auto node = std::ranges::find_if(activity.nodes, &NodeActivity::is_bottleneck);
      node != activity.nodes.end())
    return fmt::format("The bottleneck is node {}, {:.0f}% busy.", quote(node->name),
                       100 * node->busy);
  if (const auto link = std::ranges::find_if(activity.links, &LinkActivity::is_bottleneck);
      link != activity.links.end())
    return fmt::format("The bottleneck is the link from {} to {}.", quote(link->from),
                       quote(link->to));
  const auto busiest = std::ranges::max_element(activity.parts, {}, &PartActivity::busy);
  if (busiest == activity.parts.end() || busiest->busy < 0.01) return "Nothing is busy.";
  return "The busiest is " + describe_part(*busiest) + ".";
}

Json to_json(const Activity& activity) {
  const auto rate = [](double value) { return value < 0 ? Json() : Json(value); };
  Json json = {{"query", activity.query}, {"verdict", verdict_on(activity)},
               {"nodes", Json::array()},  {"parts", Json::array()},
               {"links", Json::array()},  {"checkpoints", activity.checkpoints}};
  for (const NodeActivity& node : activity.nodes) {
    json["nodes"].push_back(
        node.busiest_thread.empty()
            ? Json{{"name", node.name}, {"state", "unreachable"}, {"trouble", node.state}}
            : Json{{"name", node.name},
                   {"state", node.state},
                   {"cores", node.cores},
                   {"rss_mb", node.rss_mb},
                   {"busiest_thread", node.busiest_thread},
                   {"busy", node.busy},
                   {"bottleneck", node.is_bottleneck}});
  }
  for (const PartActivity& part : activity.parts) {
    json["parts"].push_back({{"kind", part.kind},
                             {"name", part.name},
                             {"node", part.node},
                             {"rows_in_per_s", rate(part.rate_in)},
                             {"rows_out_per_s", rate(part.rate_out)},
                             {"rows", part.rows},
                             {"bad", part.bad},
                             {"busy", part.busy},
                             {"bottleneck", part.is_bottleneck}});
    json["parts"].back().update(part.figures);
  }
  for (const LinkActivity& link : activity.links) {
    json["links"].push_back({{"from", link.from},
                             {"to", link.to},
                             {"stream", link.stream},
                             {"transport", link.transport},
                             {"bytes_per_s", link.byte_rate},
                             {"frames_per_s", link.frame_rate},
                             {"credit_stall", link.credit_stall},
                             {"write_stall", link.write_stall},
                             {"reconnects", link.reconnects},
                             {"held", link.is_held},
                             {"bottleneck", link.is_bottleneck}});
  }
  return json;
}

}  // namespace swell
