#include "deploy/query/runtime.hpp"

#include <algorithm>

#include "data/suggestion.hpp"
#include "transport/catalog/transports.hpp"

namespace swell {
namespace {

constexpr uint64_t max_credits = 65536;
constexpr Duration min_interval = std::chrono::milliseconds(10);  // RAPL counts in milliseconds.
constexpr size_t min_frame_bytes = 128;
constexpr size_t max_frame_bytes = size_t{64} << 20;

Setting::Names node_keys() {
  return {"wait",     "latency_budget", "wave",  "batch",       "coalesce", "stages", "queues",
          "schedule", "workers",        "rules", "state_limit", "power",    "metrics"};
}
Setting::Names link_keys() { return {"transport", "provider", "credits", "frame_bytes"}; }

LinkOptions read_link(const Setting& runtime) {
  LinkOptions link;
  const Setting credits = runtime["credits"];
  credits.allow({"buffers", "every", "send_buffers"});
  const auto read_count = [&credits](const char* key, uint32_t& count) {
    if (credits[key]) count = static_cast<uint32_t>(credits[key].integer(1, max_credits));
  };
  read_count("buffers", link.buffers);
  read_count("every", link.every);
  read_count("send_buffers", link.send_buffers);
  if (const auto bytes = runtime["frame_bytes"]) {
    link.frame_bytes = bytes.size(min_frame_bytes, max_frame_bytes);
  }
  return link;
}

void read_power(const Setting& power, PowerTerms& terms) {
  power.allow({"percent_per_percent", "cap_watts", "interval", "cooldown"});
  if (const auto rate = power["percent_per_percent"])
    terms.percent_per_percent = rate.number(0, 1e6);
  if (const auto cap = power["cap_watts"]) terms.cap_watts = cap.number(0, 1e6);
  if (const auto interval = power["interval"]) terms.interval = interval.duration(min_interval);
  if (const auto cooldown = power["cooldown"]) terms.cooldown = cooldown.duration();
}

void read_schedule(const Setting& runtime, NodeOptions& options) {
  const Setting workers = runtime["workers"];
  const Setting rules = runtime["rules"];
  if (workers) options.workers = workers.integer(1, max_workers);
  rules.allow({"queue_events", "speculation", "random"});
  if (const auto rule = rules["queue_events"]) options.rules.queue_events = rule.boolean();
  if (const auto rule = rules["speculation"]) options.rules.speculation = rule.boolean();
  if (const auto rule = rules["random"]) options.rules.random = rule.boolean();

  if (workers || rules) options.schedule = Schedule::dynamic;
  if (!runtime["schedule"]) return;
  const std::string schedule = runtime["schedule"].choice({"chained", "pipelined", "dynamic"});
  options.schedule = schedule == "chained"     ? Schedule::chained
                     : schedule == "pipelined" ? Schedule::pipelined
                                               : Schedule::dynamic;
  const bool is_met = !workers || (schedule == "chained" && options.workers == 1);
  if (schedule != "dynamic" && (rules || !is_met))
    (rules ? rules : workers)
        .refuse("it is for the schedule 'dynamic', and this one is " + quote(schedule));
}

void read_node(const Setting& runtime, NodeOptions& options) {
  if (const auto wait = runtime["wait"]) {
    const std::string mode = wait.choice({"auto", "poll", "interrupt", "wave"});
    options.wait.mode = mode == "poll"   ? WaitMode::poll
                        : mode == "wave" ? WaitMode::wave
                        : mode == "auto" ? WaitMode::automatic
                                         : WaitMode::interrupt;
  }
  runtime["wave"].allow({"sleep"});
  if (const auto sleep = runtime["wave"]["sleep"]) {
    options.wait.wave_sleep = sleep.duration(std::chrono::microseconds(1));
  }
  if (const auto batch = runtime["batch"]) {
    if (batch.is_text()) batch.choice({"auto"});
    options.batch_rows =
        batch.is_text() ? max_batch_rows : static_cast<uint32_t>(batch.integer(1, max_batch_rows));
  }
  if (const auto coalesce = runtime["coalesce"]) options.coalesce = coalesce.boolean();
  if (const auto stages = runtime["stages"]) {
    const bool threads = stages.choice({"threads", "inline"}) == "threads";
    options.stages = threads ? Stages::threads : Stages::one_thread;
  }
  if (const auto queues = runtime["queues"]) {
    const std::string mode = queues.choice({"adaptive", "blocking", "nonblocking", "backoff"});
    options.adaptive = mode == "adaptive";
    options.lanes.mode = mode == "nonblocking" ? QueueMode::nonblocking
                         : mode == "backoff"   ? QueueMode::backoff
                                               : QueueMode::blocking;
  }
  read_power(runtime["power"], options.controller.terms);
  read_schedule(runtime, options);
  if (const auto budget = runtime["latency_budget"])
    options.wait.latency_budget = budget.duration();
  if (const auto limit = runtime["state_limit"])
    options.state_limit = limit.size(1, size_t{1} << 60);
}

}  // namespace

std::vector<NodeOptions> read_runtime(const Setting& runtime,
                                      const std::vector<std::string>& nodes) {
  Setting::Names keys = node_keys();
  std::ranges::copy(link_keys(), std::back_inserter(keys));
  keys.emplace_back("nodes");
  runtime.allow(keys);

  NodeOptions shared;
  shared.link = read_link(runtime);
  read_node(runtime, shared);

  std::vector<NodeOptions> options(nodes.size(), shared);
  for (const Setting& node : runtime["nodes"].members()) {
    const auto found = std::ranges::find(nodes, node.key());
    if (found == nodes.end())
      node.refuse("nothing runs on this node; " + suggest(node.key(), nodes));
    for (const std::string& key : link_keys()) {
      if (node[key])
        node[key].refuse("both ends of a link must agree, so set it as runtime." + key);
    }
    node.allow(node_keys());
    read_node(node, options[static_cast<size_t>(found - nodes.begin())]);
  }
  return options;
}

MetricsOptions read_metrics(const Setting& runtime, const std::vector<std::string>& nodes) {
  const auto read = [](const Setting& place) {
    return place["metrics"] ? std::optional(place["metrics"].address()) : std::nullopt;
  };
  MetricsOptions options{read(runtime)};
  for (const std::string& node : nodes) options.of_node.push_back(read(runtime["nodes"][node]));
  return options;
}

TransportOptions read_transport(const Setting& runtime) {
  TransportOptions options{.link = read_link(runtime)};
  if (const auto transport = runtime["transport"]) {
    Setting::Names names = transport_names();
    names.insert(names.begin(), "auto");
    options.name = transport.choice(names);
  }
  // Only libfabric reads it, so that one grid of runs can sweep every transport.
  if (const auto provider = runtime["provider"]) options.provider = provider.text();
  return options;
}

const char* name_of(WaitMode mode) {
  if (mode == WaitMode::automatic) return "auto";
  return mode == WaitMode::poll ? "poll" : mode == WaitMode::wave ? "wave" : "interrupt";
}

const char* name_of(QueueMode mode) {
  if (mode == QueueMode::backoff) return "backoff";
  return mode == QueueMode::blocking ? "blocking" : "nonblocking";
}

}  // namespace swell
