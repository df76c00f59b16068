#include "deploy/monitor/prometheus.hpp"

#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace swell {
namespace {

struct Family {
  const char* section;  // The section of a snapshot that holds `key`.
  const char* key;
  const char* name;  // A counter's name ends in _total.
  const char* help;
};

constexpr auto families = std::to_array<Family>({
    {"nodes", "running", "running", "1 if the node has joined the others and has not been stopped"},
    {"nodes", "cpu_s", "cpu_seconds_total", "CPU time of the node's process"},
    {"nodes", "rss_bytes", "peak_resident_bytes", "The most memory that the node has held"},
    {"nodes", "joules", "energy_joules_total", "Energy of the node's whole machine, by RAPL"},
    {"nodes", "governed_hertz", "governed_clock_hertz", "The clock that the governor has set"},
    {"sources", "rows", "source_rows_total", "Rows that a source has given"},
    {"sources", "bad", "source_bad_rows_total", "Rows that a source could not read"},
    {"sources", "late", "source_late_rows_total", "Rows that came too late for their time"},
    {"sources", "lag_s", "source_lag_seconds", "The clock less a source's watermark"},
    {"sources", "backlog_rows", "source_backlog_rows", "Rows that wait for a source to read them"},
    {"sources", "backlog_bytes", "source_backlog_bytes",
     "Bytes that wait for a source to read them"},
    {"sources", "watermark_s", "source_watermark_seconds", "A source's watermark, since 1970"},
    {"sources", "busy_s", "source_busy_seconds_total", "Time that a source has spent on its rows"},
    {"operators", "busy_s", "operator_busy_seconds_total",
     "Time that an operator has spent on its rows"},
    {"operators", "watermark_s", "operator_watermark_seconds",
     "An operator's watermark, since 1970"},
    {"operators", "state_bytes", "operator_state_bytes", "The state that an operator holds now"},
    {"operators", "rows_in", "operator_rows_in_total", "Rows that an operator has taken"},
    {"operators", "rows_out", "operator_rows_out_total", "Rows that an operator has given"},
    {"operators", "late", "operator_late_rows_total", "Rows that found their window closed"},
    {"operators", "shed", "operator_shed_rows_total", "Rows that were dropped on purpose"},
    {"operators", "expired", "operator_expired_keys_total", "Keys that state_ttl has dropped"},
    {"operators", "peak_state_bytes", "operator_peak_state_bytes",
     "The most state that an operator has held"},
    {"sinks", "busy_s", "sink_busy_seconds_total", "Time that a sink has spent on its rows"},
    {"sinks", "rows", "sink_rows_total", "Rows that a sink has taken"},
    {"checkpoints", "completed", "checkpoints_completed_total",
     "Checkpoints since the nodes started"},
    {"checkpoints", "restored_from", "checkpoint_restored_from",
     "The checkpoint that the nodes started from"},
    {"checkpoints", "restarts", "checkpoint_restarts_total",
     "Times that the nodes have been started again"},
    {"checkpoints", "last_bytes", "checkpoint_last_bytes", "What the last checkpoint wrote"},
    {"checkpoints", "last_seconds", "checkpoint_last_seconds", "How long the last checkpoint took"},
    {"checkpoints", "age_seconds", "checkpoint_age_seconds", "Time since the last checkpoint"},
    {"links", "frames", "link_frames_total", "Frames sent"},
    {"links", "bytes", "link_bytes_total", "Bytes sent"},
    {"links", "credit_messages", "link_grants_total", "Grants of credit received"},
    {"links", "credit_stall_s", "link_credit_stall_seconds_total",
     "Time that frames waited for credit"},
    {"links", "write_stall_s", "link_write_stall_seconds_total",
     "Time that frames waited for the connection"},
    {"links", "reconnects", "link_reconnects_total", "Times that the link was resumed"},
    {"threads", "cpu_s", "thread_cpu_seconds_total", "CPU time of a thread"},
    {"threads", "busy_s", "thread_busy_seconds_total", "Time that a thread had work to do"},
    {"threads", "cycles", "thread_cycles_total", "Cycles of a thread"},
    {"threads", "stalled_cycles", "thread_stalled_cycles_total",
     "Cycles in which a thread was stalled"},
    {"threads", "hertz", "thread_clock_hertz", "The mean clock at which a thread has run"},
    {"threads", "sleeps", "thread_sleeps_total", "Times that a thread slept"},
    {"threads", "wakes", "thread_wakes_total", "Sleeps that something other than a timer ended"},
    {"queues", "spinning", "queue_spinning", "1 if a queue is not in blocking mode"},
    {"queues", "switches", "queue_switches_total", "Changes of a queue's mode"},
    {"queues", "rollbacks", "queue_rollbacks_total", "Changes that were tried and undone"},
});

std::string label(const char* name, const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || c == '"' || c == '\n') escaped += '\\';
    escaped += c == '\n' ? 'n' : c;
  }
  return fmt::format(R"({}="{}")", name, escaped);
}

// By section: the labels and the figures of each thing that is measured.
using Samples = std::multimap<std::string, std::pair<std::string, Json>>;

void add_samples(const Json& snapshot, Samples& samples) {
  const std::string common =
      label("query", snapshot["query"]) + "," + label("node", snapshot["node"]);
  Json process = snapshot["nodes"].front();
  process["running"] = snapshot["state"] == "running" ? 1 : 0;
  process["rss_bytes"] = process["rss_mb"].get<double>() * (1 << 20);
  if (process.contains("governed_ghz"))
    process["governed_hertz"] = 1e9 * process["governed_ghz"].get<double>();
  samples.insert({"nodes", {common, process}});
  if (snapshot.contains("checkpoints"))
    samples.insert({"checkpoints", {common, snapshot["checkpoints"]}});
  for (Json part : process["parts"]) {
    const std::string kind = part["kind"];
    part.update(snapshot[kind + "s"].value(part["name"].get<std::string>(), Json::object()));
    samples.insert({kind + "s", {common + "," + label(kind.c_str(), part["name"]), part}});
  }
  for (const Json& link : snapshot["links"]) {
    samples.insert(
        {"links",
         {fmt::format("{},{},{},{}", common, label("to", link["to"]),
                      label("stream", link["stream"]), label("transport", link["transport"])),
          link}});
  }
  for (const std::string kind : {"thread", "queue"}) {
    std::map<std::string, int> seen;  // Their names may repeat.
    for (Json each : process[kind + "s"]) {
      if (each.value("ghz", Json()).is_number()) each["hertz"] = 1e9 * each["ghz"].get<double>();
      if (each.contains("mode")) each["spinning"] = each["mode"] == "blocking" ? 0 : 1;
      samples.insert({kind + "s",
                      {fmt::format(R"({},{},index="{}")", common, label(kind.c_str(), each["name"]),
                                   seen[each["name"]]++),
                       each}});
    }
  }
}

std::string latency_histograms(const Samples& samples) {
  std::string lines;
  for (auto [each, end] = samples.equal_range("sinks"); each != end; ++each) {
    const auto& [labels, figures] = each->second;
    if (!figures.contains("latency")) continue;
    const Json& latency = figures["latency"];
    uint64_t count = 0;
    for (size_t i = 0; i < latency["counts"].size(); ++i) {
      count += latency["counts"][i].get<uint64_t>();
      lines += fmt::format("swell_sink_latency_seconds_bucket{{{},le=\"{}\"}} {}\n", labels,
                           i < latency["bounds_s"].size()
                               ? fmt::to_string(latency["bounds_s"][i].get<double>())
                               : "+Inf",
                           count);
    }
    lines += fmt::format(
        "swell_sink_latency_seconds_sum{{{0}}} {1}\nswell_sink_latency_seconds_count{{{0}}} {2}\n",
        labels, latency["sum_s"].dump(), count);
  }
  if (lines.empty()) return "";
  return "# HELP swell_sink_latency_seconds How old rows were when a sink took them.\n"
         "# TYPE swell_sink_latency_seconds histogram\n" +
         lines;
}

}  // namespace

std::string prometheus_text(std::span<const Json> snapshots) {
  Samples samples;
  for (const Json& snapshot : snapshots) add_samples(snapshot, samples);
  std::string text;
  for (const auto& [section, key, name, help] : families) {
    std::string lines;
    for (auto [each, end] = samples.equal_range(section); each != end; ++each) {
      const auto& [labels, figures] = each->second;
      if (figures.contains(key) && !figures[key].is_null())
        lines += fmt::format("swell_{}{{{}}} {}\n", name, labels, figures[key].dump());
    }
    if (lines.empty()) continue;
    text += fmt::format("# HELP swell_{0} {1}.\n# TYPE swell_{0} {2}\n{3}", name, help,
                        std::string_view(name).ends_with("_total") ? "counter" : "gauge", lines);
  }
  return text + latency_histograms(samples);
}

}  // namespace swell
