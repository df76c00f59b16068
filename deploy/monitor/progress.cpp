#include "deploy/monitor/progress.hpp"

#include <algorithm>
#include <map>

#include "engine/run/wall_clock.hpp"

namespace swell {
namespace {

// Combines the figure of one more copy with those of the others.
template <class T>
void combine_figure(Json& part, const char* key, std::optional<T> value, auto combine) {
  if (value) part[key] = part.contains(key) ? combine(part[key].get<T>(), *value) : *value;
}

constexpr auto greater_of = [](double a, double b) { return std::max(a, b); };
constexpr auto lesser_of = [](double a, double b) { return std::min(a, b); };

void add_time(Json& part, const PlanNode& node, const PartStats& copy, double now_s) {
  std::optional<double> watermark_s;
  if (copy.watermark != min_time && copy.watermark != max_time)
    watermark_s = to_seconds(Duration(copy.watermark));
  combine_figure(part, "watermark_s", watermark_s, lesser_of);
  if (!node.source() || node.source()->is_table || copy.ended != never) return;
  combine_figure(part, "backlog_rows", copy.backlog.rows, std::plus());
  combine_figure(part, "backlog_bytes", copy.backlog.bytes, std::plus());
  if (copy.backlog.lag || watermark_s)
    combine_figure<double>(part, "lag_s",
                           copy.backlog.lag ? to_seconds(*copy.backlog.lag) : now_s - *watermark_s,
                           greater_of);
}

Json latency_figures(const LiveLatency& latency) {
  Json counts = Json::array();
  for (const Counter& count : latency.counts) counts.push_back(count.get());
  return {{"bounds_s", LiveLatency::bounds_seconds},
          {"counts", counts},
          {"sum_s", latency.sum_seconds.load()}};
}

}  // namespace

const char* kind_of(const PlanNode& node) {
  return node.sink() ? "sink" : node.source() && !node.source()->is_table ? "source" : "operator";
}

Json progress_figures(const PhysicalPlan& plan, const NodeStats& stats) {
  const double now_s = to_seconds(Duration(WallClock::of_system().unix_ns(Clock::now())));
  Json parts = Json::array();
  std::map<std::pair<std::string, std::string>, size_t> places;
  for (const PartStats& copy : stats.parts) {
    if (plan.origins[copy.part].role != PartOrigin::Role::copy) continue;
    const PlanNode& node = plan.plan_node_of(copy.part);
    const auto [place, is_new] = places.try_emplace({kind_of(node), node.name}, parts.size());
    if (is_new) parts.push_back({{"kind", kind_of(node)}, {"name", node.name}});
    Json& part = parts[place->second];
    combine_figure<double>(part, "busy_s", to_seconds(copy.busy), std::plus());
    if (copy.state_bytes > 0 || (node.traits() && node.traits()->has_state))
      combine_figure<uint64_t>(part, "state_bytes", copy.state_bytes, std::plus());
    add_time(part, node, copy, now_s);
    if (copy.latency) part["latency"] = latency_figures(*copy.latency);
  }
  return parts;
}

}  // namespace swell
