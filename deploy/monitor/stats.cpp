#include "deploy/monitor/stats.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <optional>

#include "deploy/machine/cores.hpp"
#include "deploy/monitor/progress.hpp"
#include "deploy/power/cpufreq.hpp"
#include "plan/logical/runtime.hpp"
#include "plan/settings/optional_json.hpp"
#include "sink/measure/measure_sink.hpp"

namespace swell {
namespace {

rusage usage_of(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return usage;
}

double cpu_seconds(const rusage& usage) {
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

// Not ru_maxrss, which a process inherits from whatever program started it.
double peak_rss_mb() {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kib;
  }
  return kib / 1024;
}

// The mean of the threads' clocks or of the governor's, or else what the kernel says now.
Json clock_figures(const NodeStats& stats) {
  double seconds = 0;
  double gigacycles = 0;
  for (const ThreadStats& thread : stats.threads) {
    seconds += thread.cycles.ghz ? to_seconds(thread.cpu) : 0;
    gigacycles += thread.cycles.ghz.value_or(0) * to_seconds(thread.cpu);
  }
  const auto clock = seconds > 0               ? ReportedClock{gigacycles / seconds, "counters"}
                     : stats.mean_governed_ghz ? ReportedClock{*stats.mean_governed_ghz, "governor"}
                                               : reported_clock();
  const CycleEvents& events = CycleEvents::of_machine();
  Json figures = {{"ghz", clock ? Json(clock->ghz) : Json()},
                  {"ghz_source", clock ? Json(clock->source) : Json()},
                  {"stall_event", events.stalls ? Json(events.stall_name) : Json()}};
  if (stats.governed_ghz) figures["governed_ghz"] = *stats.governed_ghz;
  return figures;
}

Json process_figures(const NodeStats& stats) {
  const auto thread = [](const std::string& name, double cpu_s, auto sleeps, auto wakes) {
    return Json{{"name", name}, {"cpu_s", cpu_s}, {"sleeps", sleeps}, {"wakes", wakes}};
  };
  Json threads = Json::array();
  for (const ThreadStats& stage : stats.threads) {
    threads.push_back(thread(stage.name, to_seconds(stage.cpu), stage.sleeps, stage.wakes));
    threads.back().update({{"busy_s", to_seconds(stage.busy)},
                           {"cycles", or_null(stage.cycles.all)},
                           {"stalled_cycles", or_null(stage.cycles.stalled)},
                           {"ghz", or_null(stage.cycles.ghz)}});
  }
  const rusage control = usage_of(RUSAGE_THREAD);
  threads.push_back(thread("control", cpu_seconds(control), control.ru_nvcsw, control.ru_nvcsw));

  Json queues = Json::array();
  for (const QueueStats& queue : stats.queues) {
    queues.push_back({{"name", queue.name},
                      {"mode", name_of(queue.mode)},
                      {"switches", queue.switches},
                      {"rollbacks", queue.rollbacks}});
  }
  Json figures = {{"pid", getpid()},
                  {"cpu_s", cpu_seconds(usage_of(RUSAGE_SELF))},
                  {"rss_mb", peak_rss_mb()},
                  {"power_source", stats.joules ? "rapl" : "cpu-time"}};
  if (stats.joules) figures["joules"] = *stats.joules;
  static const double cores = usable_cores();
  figures["cores"] = cores;
  figures.update(clock_figures(stats));
  figures["threads"] = threads;
  figures["queues"] = queues;
  return figures;
}

void add_measurement(const Measurement& measurement, Json& sink, Json& latencies) {
  sink["sum"] = nullptr;
  if (const auto* sum = std::get_if<int64_t>(&measurement.sum)) sink["sum"] = *sum;
  if (const auto* sum = std::get_if<double>(&measurement.sum)) sink["sum"] = *sum;
  sink["out_of_order"] = or_null(measurement.out_of_order);
  for (const auto& bucket : measurement.latency.buckets()) latencies.push_back(bucket);
}

// What one copy of a plan node adds to the figures of the operator that it works for.
Json operator_figures(const PlanNode& node, const PartStats& counts) {
  const auto* op = std::get_if<OperatorNode>(&node.op);
  if (!op) return {{"rows_in", 0}, {"rows_out", 0}, {"bad", counts.bad_rows}};  // A lookup's table.
  Json figures = {{"rows_in", op->phase == Phase::final ? 0 : counts.rows_in},
                  {"rows_out", op->phase == Phase::partial ? 0 : counts.rows_out}};
  if (op->traits.has_late_output) figures["late"] = counts.late_rows;
  if (op->traits.expires_keys) figures["expired"] = counts.expired_keys;
  if (op->traits.skips_bad_rows) figures["bad"] = counts.bad_rows;
  if (op->traits.has_state) figures["peak_state_bytes"] = counts.peak_state_bytes;
  // The two counts are not read at one instant.
  if (op->traits.sheds)
    figures["shed"] = counts.rows_in - std::min(counts.rows_in, counts.rows_out);
  return figures;
}

Json checkpoint_figures(const CheckpointStats& stats, const WallClock& clock) {
  Json figures = {{"completed", stats.completed},
                  {"restored_from", or_null(stats.restored_from)},
                  {"restarts", stats.restarts},
                  {"last_bytes", stats.last_bytes},
                  {"last_seconds", to_seconds(stats.last_duration)}};
  if (stats.completed_at)
    figures["age_seconds"] =
        to_seconds(Duration(clock.unix_ns(Clock::now()) - *stats.completed_at));
  return figures;
}

void add_up(Json& total, const Json& share) {
  for (const auto& [key, value] : share.items())
    total[key] = (total.contains(key) ? total[key].get<uint64_t>() : 0) + value.get<uint64_t>();
}

std::string transport_of(const LogicalPlan& plan, const LinkStats& link) {
  if (plan.runtime.transport.name != "auto") return plan.runtime.transport.name;
  return link.shares_memory ? "shm" : "tcp";
}

Json sections() {
  return {{"sources", Json::object()},
          {"operators", Json::object()},
          {"sinks", Json::object()},
          {"links", Json::array()},
          {"nodes", Json::object()}};
}

Json ratio(double a, double b) { return b > 0 ? Json(a / b) : Json(); }

Json headline(uint64_t tuples, double seconds, double cpu_s, double rss_mb, const Json& p50_ms,
              const Json& p99_ms) {
  return {{"tuples", tuples},
          {"seconds", seconds},
          {"tuples_per_s", ratio(static_cast<double>(tuples), seconds)},
          {"cpu_s", cpu_s},
          {"tuples_per_cpu_s", ratio(static_cast<double>(tuples), cpu_s)},
          {"cores", ratio(cpu_s, seconds)},
          {"rss_mb", rss_mb},
          {"p50_ms", p50_ms},
          {"p99_ms", p99_ms}};
}

}  // namespace

Json node_figures(const PhysicalPlan& plan, NodeId node, const NodeStats& stats, bool halted) {
  const Graph& graph = plan.graph;
  const WallClock clock = WallClock::of_system();
  Json figures = sections();
  figures["latencies"] = figures["first_rows"] = figures["first_arrivals"] = figures["ends"] =
      Json::array();
  for (const PartStats& counts : stats.parts) {
    if (plan.origins[counts.part].role != PartOrigin::Role::copy) continue;
    const PlanNode& part = plan.plan_node_of(counts.part);
    if (counts.first_row != never && !(part.source() && part.source()->is_table))
      figures[part.source() ? "first_rows" : "first_arrivals"].push_back(
          clock.unix_ns(counts.first_row));
    if (part.source() && !part.source()->is_table) {
      add_up(figures["sources"][part.name],
             {{"rows", counts.rows_out}, {"bad", counts.bad_rows}, {"late", counts.late_rows}});
    } else if (!part.sink()) {
      add_up(figures["operators"][part.name], operator_figures(part, counts));
    } else {
      Json sink = {{"rows", counts.rows_in}};
      const auto& measurement = part.sink()->measurement;
      if (measurement && halted) add_measurement(*measurement, sink, figures["latencies"]);
      figures["sinks"][part.name] = sink;
      figures["ends"].push_back(clock.unix_ns(std::min(counts.ended, Clock::now())));
    }
  }
  // A node that runs by itself may have no sink to say when its rows were done with.
  figures["reported"] = clock.unix_ns(Clock::now());
  for (const LinkStats& link : stats.links) {
    figures["links"].push_back({{"from", graph.nodes[link.link.from]},
                                {"to", graph.nodes[link.link.to]},
                                {"stream", graph.streams[link.link.stream].name},
                                {"transport", transport_of(plan.logical, link)},
                                {"frames", link.frames},
                                {"bytes", link.bytes},
                                {"credit_messages", link.credit_messages},
                                {"credit_stall_s", to_seconds(link.credit_stall)},
                                {"write_stall_s", to_seconds(link.write_stall)},
                                {"reconnects", link.reconnects}});
  }
  figures["nodes"][graph.nodes[node]] = process_figures(stats);
  figures["nodes"][graph.nodes[node]]["parts"] = progress_figures(plan, stats);
  if (stats.checkpoints) figures["checkpoints"] = checkpoint_figures(*stats.checkpoints, clock);
  return figures;
}

Json snapshot_of(const LogicalPlan& plan, NodeId node, NodeState state, Json figures) {
  constexpr std::array names{"joining", "running", "stopping", "failed"};
  figures["query"] = plan.name;
  figures["node"] = plan.node_names[node];
  figures["state"] = names.at(static_cast<size_t>(state));
  figures["wait"] = name_of(plan.runtime.options[node].wait.mode);
  return figures;
}

Json run_figures(std::span<const Json> nodes) {
  Json all = sections();
  LatencyHistogram latency;
  std::vector<int64_t> first_rows;
  std::vector<int64_t> ends;
  for (const Json& node : nodes) {
    for (const char* key : {"sinks", "nodes"}) all[key].update(node[key]);
    for (const char* key : {"sources", "operators"}) {
      for (const auto& [name, share] : node[key].items()) add_up(all[key][name], share);
    }
    for (const Json& link : node["links"]) all["links"].push_back(link);
    if (node.contains("checkpoints")) all["checkpoints"] = node["checkpoints"];
    for (const Json& bucket : node["latencies"]) latency.record(bucket[0], bucket[1]);
    first_rows.insert(first_rows.end(), node["first_rows"].begin(), node["first_rows"].end());
    ends.insert(ends.end(), node["ends"].begin(), node["ends"].end());
  }
  // A node that runs by itself may have no source.
  if (all["sources"].empty() && !nodes.empty()) nodes[0]["first_arrivals"].get_to(first_rows);
  if (ends.empty() && !nodes.empty()) ends.push_back(nodes.back()["reported"]);

  const auto total = [&all](const char* section, const char* key, auto sum) {
    for (const Json& entry : all[section]) sum += entry[key].get<decltype(sum)>();
    return sum;
  };
  const auto percentile_ms = [&latency](double fraction) {
    const auto ns = latency.percentile_ns(fraction);
    return ns ? Json(static_cast<double>(*ns) / 1e6) : Json();
  };
  const uint64_t tuples = total("sources", "rows", uint64_t{0});
  const double cpu_s = total("nodes", "cpu_s", 0.0);
  const double seconds =
      first_rows.empty()
          ? 0
          : std::max(0.0,
                     to_seconds(Duration(std::ranges::max(ends) - std::ranges::min(first_rows))));
  Json figures = headline(tuples, seconds, cpu_s, total("nodes", "rss_mb", 0.0), percentile_ms(0.5),
                          percentile_ms(0.99));
  for (const auto& [key, fraction] : latency_percentiles)
    figures["latency_ms"][key] = percentile_ms(fraction);
  figures["started"] =
      first_rows.empty() ? Json() : Json(to_seconds(Duration(std::ranges::min(first_rows))));
  std::vector<double> offsets;
  for (const Json& node : all["nodes"]) {
    if (node.contains("clock_offset_ms")) offsets.push_back(node["clock_offset_ms"]);
  }
  if (!offsets.empty())
    figures["clock_offset_ms"] = std::ranges::max(offsets) - std::ranges::min(offsets);
  figures.update(all);
  return figures;
}

Json combined_figures(std::span<const Json> runs) {
  const auto total = [runs](const char* key, auto sum) {
    for (const Json& run : runs) sum += run[key].get<decltype(sum)>();
    return sum;
  };
  // Null is less than any number.
  const auto worst = [runs](const char* key) {
    Json most;
    for (const Json& run : runs) most = std::max(most, run.value(key, Json()));
    return most;
  };
  std::vector<double> starts;
  std::vector<double> ends;
  for (const Json& run : runs) {
    if (run["started"].is_null()) continue;
    starts.push_back(run["started"]);
    ends.push_back(starts.back() - starts[0] + run["seconds"].get<double>());
  }
  const double seconds =
      starts.empty() ? 0 : std::ranges::max(ends) - (std::ranges::min(starts) - starts[0]);
  Json figures = headline(total("tuples", uint64_t{0}), seconds, total("cpu_s", 0.0),
                          total("rss_mb", 0.0), worst("p50_ms"), worst("p99_ms"));
  for (const auto& [key, fraction] : latency_percentiles) {
    Json& most = figures["latency_ms"][key];
    for (const Json& run : runs)
      most = std::max(most, run.value("latency_ms", Json::object()).value(key, Json()));
  }
  if (runs[0].contains("clock_offset_ms")) figures["clock_offset_ms"] = worst("clock_offset_ms");
  return figures;
}

}  // namespace swell
