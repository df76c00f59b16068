#include "plan/logical/runtime.hpp"

#include <algorithm>

#include "client/s3/s3_path.hpp"
#include "data/suggestion.hpp"
#include "transport/catalog/transports.hpp"

namespace swell {
namespace {

constexpr uint64_t max_credits = 65536;
constexpr Duration min_interval = std::chrono::milliseconds(10);  // RAPL counts in milliseconds.
constexpr size_t min_frame_bytes = 128;
constexpr size_t max_frame_bytes = size_t{64} << 20;

Keys node_keys() {
  using namespace value;
  const ValueType rules = object({
      {"queue_events", boolean(), "Go to the operator that a full or an empty queue points at"},
      {"speculation", boolean(), "Go there before the queue is quite full or empty"},
      {"random", boolean(), "Now and then, go to any operator"},
  });
  const ValueType power = object({
      {"percent_per_percent", number(0, 1e6), "The most power to pay for 1% more throughput, in %"},
      {"cap_watts", number(0, 1e6), "The most that the machine may draw"},
      {"interval", duration(min_interval), "Between the controller's or the governor's decisions"},
      {"cooldown", duration(), "Before a switch that was undone is tried again"},
      {"governor", choice({"none", "keep_up", "edp", "ed2p"}),
       "Sets the clock of the node's cores"},
      {"profile", path(), "The processor profile that the governor goes by"},
  });
  return {
      {"wait", choice({"auto", "poll", "interrupt", "wave"}), "How threads wait for links"},
      {"latency_budget", duration(), "The most delay that `auto` may add to save CPU"},
      {"wave", object({{"sleep", duration(std::chrono::microseconds(1)), "Between two waves"}}),
       "The terms of the wait `wave`"},
      {"batch", text_or(choice({"auto"}), integer(1, max_batch_rows)), "The most rows in a batch"},
      {"coalesce", boolean(), "false sends each batch as a frame of its own"},
      {"stages", choice({"auto", "threads", "inline"}),
       "As many threads as suit the cores, four, or one"},
      {"queues", choice({"adaptive", "blocking", "nonblocking", "backoff"}),
       "How threads wait for each other"},
      {"schedule", choice({"chained", "pipelined", "dynamic"}), "How operators get threads"},
      {"workers", integer(1, max_workers), "The size of the pool of `dynamic`"},
      {"rules", rules, "How a worker picks its next operator"},
      {"state_limit", size(1, size_t{1} << 60), "The most state that a node's operators may hold"},
      {"power", power, "The terms of `adaptive`, and the governor"},
      {"metrics", address(), "Where to serve metrics"},
  };
}

Keys link_keys() {
  using namespace value;
  Setting::Names transports = transport_names();
  transports.insert(transports.begin(), "auto");
  const ValueType credits = object({
      {"buffers", integer(1, max_credits), "The frames that a receiver has room for"},
      {"every", integer(1, max_credits), "A grant is sent for each so many frames"},
      {"send_buffers", integer(1, max_credits), "The frames that a sender may have queued"},
  });
  return {
      {"transport", choice(transports), "What carries the links"},
      // Any transport takes it, so that one grid of runs can sweep every transport.
      {"provider", text(), "libfabric's"},
      {"credits", credits, "The flow control of each link"},
      {"frame_bytes", size(min_frame_bytes, max_frame_bytes), "The size of a frame"},
  };
}

ValueType checkpoint_type() {
  using namespace value;
  return object({
      {"path", path(), "Their folder, here or in s3://; --state sets it", required},
      s3_key(),
      {"every", duration(std::chrono::milliseconds(1)), "Between checkpoints, while rows move"},
      {"on_stop", choice({"suspend", "finish"}),
       "Whether a stop leaves windows open, or closes them"},
      {"restarts", integer(0, UINT32_MAX),
       "How often in a row the nodes start again after losing one"},
      {"drop_state", texts(), "The parts whose saved state may be lost; --drop-state sets it"},
  });
}

CheckpointOptions read_checkpoint(const Setting& checkpoint) {
  const std::string path = checkpoint["path"].text();
  if (!is_s3(path) && path.find("://") != std::string::npos)
    checkpoint["path"].refuse(
        "checkpoints are kept only in a folder of a file system, or in s3://");
  CheckpointOptions options{.path = checkpoint["path"].file(),
                            .drop_state = checkpoint["drop_state"].texts(),
                            .uses_role = uses_role(checkpoint)};
  if (const auto every = checkpoint["every"]) options.every = every.duration();
  if (const auto on_stop = checkpoint["on_stop"]) options.suspends = on_stop.text() == "suspend";
  if (const auto restarts = checkpoint["restarts"]) options.restarts = restarts.integer();
  return options;
}

LinkOptions read_link(const Setting& runtime) {
  LinkOptions link;
  const Setting credits = runtime["credits"];
  const auto read_count = [&credits](const char* key, uint32_t& count) {
    if (credits[key]) count = static_cast<uint32_t>(credits[key].integer());
  };
  read_count("buffers", link.buffers);
  read_count("every", link.every);
  read_count("send_buffers", link.send_buffers);
  if (const auto bytes = runtime["frame_bytes"]) {
    link.frame_bytes = bytes.size();
  }
  return link;
}

void read_power(const Setting& power, PowerTerms& terms) {
  if (const auto rate = power["percent_per_percent"]) terms.percent_per_percent = rate.number();
  if (const auto cap = power["cap_watts"]) terms.cap_watts = cap.number();
  if (const auto interval = power["interval"]) terms.interval = interval.duration();
  if (const auto cooldown = power["cooldown"]) terms.cooldown = cooldown.duration();
}

void read_schedule(const Setting& runtime, NodeOptions& options) {
  const Setting workers = runtime["workers"];
  const Setting rules = runtime["rules"];
  if (workers) options.workers = workers.integer();
  if (const auto rule = rules["queue_events"]) options.rules.queue_events = rule.boolean();
  if (const auto rule = rules["speculation"]) options.rules.speculation = rule.boolean();
  if (const auto rule = rules["random"]) options.rules.random = rule.boolean();

  if (workers || rules) options.schedule = Schedule::dynamic;
  if (!runtime["schedule"]) return;
  const std::string schedule = runtime["schedule"].text();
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
    const std::string mode = wait.text();
    options.wait.mode = mode == "poll"   ? WaitMode::poll
                        : mode == "wave" ? WaitMode::wave
                        : mode == "auto" ? WaitMode::automatic
                                         : WaitMode::interrupt;
  }
  if (const auto sleep = runtime["wave"]["sleep"]) {
    options.wait.wave_sleep = sleep.duration();
  }
  if (const auto batch = runtime["batch"]) {
    options.batch_rows = batch.is_text() ? max_batch_rows : static_cast<uint32_t>(batch.integer());
  }
  if (const auto coalesce = runtime["coalesce"]) options.coalesce = coalesce.boolean();

  if (const auto queues = runtime["queues"]) {
    const std::string mode = queues.text();
    options.adaptive = mode == "adaptive";
    options.lanes.mode = mode == "nonblocking" ? QueueMode::nonblocking
                         : mode == "backoff"   ? QueueMode::backoff
                                               : QueueMode::blocking;
  }
  read_power(runtime["power"], options.controller.terms);
  read_schedule(runtime, options);
  if (const auto budget = runtime["latency_budget"])
    options.wait.latency_budget = budget.duration();
  if (const auto limit = runtime["state_limit"]) options.state_limit = limit.size();
}

// A way to wait that a query names is meant for the four threads and the credits of its paper.
void read_stages(const Setting& runtime, const Setting& own, NodeOptions& options) {
  const auto setting = [&](const char* key) { return own[key] ? own[key] : runtime[key]; };
  const auto power = [&](const char* key) { return own["power"][key] || runtime["power"][key]; };
  const bool names_a_mode = setting("wait") || setting("queues") || power("percent_per_percent") ||
                            power("cap_watts") || power("cooldown");
  const Setting stages = setting("stages");
  const std::string name = stages ? stages.text() : names_a_mode ? "threads" : "auto";
  options.stages = name == "inline" ? Stages::one_thread : Stages::threads;
  options.fits_stages_to_cores = name == "auto";
  options.fits_window_to_cache = !runtime["credits"] && options.wait.mode != WaitMode::wave;
}

GovernorOptions read_governor(const Setting& runtime, const Setting& own,
                              const NodeOptions& options) {
  const auto setting = [&](const char* key) {
    return own["power"][key] ? own["power"][key] : runtime["power"][key];
  };
  const Setting governor = setting("governor");
  const Setting profile = setting("profile");
  if (profile && !governor) profile.refuse("it is for a governor, so set power.governor too");
  const std::string goal = governor ? governor.text() : "none";
  if (goal == "none") return {};
  if (options.wait.mode == WaitMode::poll || options.lanes.mode != QueueMode::blocking)
    governor.refuse(
        "a thread that polls or spins is busy at any clock; choose another `wait` and `queues`");
  if (options.wait.latency_budget == Duration())
    governor.refuse("no clock holds a latency_budget of 0");
  return {goal == "keep_up" ? GovernorGoal::keep_up
          : goal == "edp"   ? GovernorGoal::edp
                            : GovernorGoal::ed2p,
          profile ? profile.file() : ""};
}

}  // namespace

Key s3_key() {
  using namespace value;
  return {"s3",
          object({{"credentials", choice({"keys", "role"}),
                   "Whether to fetch those of the machine's or the container's role"}}),
          "Where the credentials for a path in s3:// come from"};
}

bool uses_role(const Setting& part) {
  if (part["s3"] && !is_s3(part["path"].text())) part["s3"].refuse("it is for a path in s3://");
  const Setting credentials = part["s3"]["credentials"];
  return credentials && credentials.text() == "role";
}

ValueType runtime_type() {
  Keys of_one_node = node_keys();
  for (const Key& key : link_keys()) {
    of_one_node.push_back(
        {key.name,
         value::refused("both ends of a link must agree, so set it as runtime." + key.name), ""});
  }
  return value::object(
      node_keys() + link_keys() +
      Keys{{"parallel", value::some_texts(),
            "The nodes for each operator that can be partitioned and names none"},
           {"state_ttl", value::duration(Duration(1)),
            "In SQL, how long in event time a key's state outlives its last row"},
           {"checkpoint", checkpoint_type(),
            "Saves the state, so that the query can go on after a stop or a crash"},
           {"nodes", value::map_of(value::object(of_one_node)), "Overrides, by node"}});
}

Runtime read_runtime(const Setting& runtime, const std::vector<std::string>& nodes) {
  const auto metrics_of = [](const Setting& place) {
    return place["metrics"] ? std::optional(place["metrics"].address()) : std::nullopt;
  };
  for (const Setting& node : runtime["nodes"].members()) {
    if (std::ranges::count(nodes, node.key()) == 0)
      node.refuse("nothing runs on this node; " + suggest(node.key(), nodes));
  }
  NodeOptions shared;
  shared.link = read_link(runtime);
  read_node(runtime, shared);

  Runtime result{{}, {.link = shared.link}, metrics_of(runtime), {}};
  if (const auto transport = runtime["transport"]) result.transport.name = transport.text();
  if (const auto ttl = runtime["state_ttl"]) result.state_ttl = ttl.duration();
  if (const auto checkpoint = runtime["checkpoint"])
    result.checkpoint = read_checkpoint(checkpoint);
  if (const auto provider = runtime["provider"]) result.transport.provider = provider.text();
  for (const std::string& node : runtime["parallel"].texts())
    result.parallel.push_back(static_cast<NodeId>(std::ranges::find(nodes, node) - nodes.begin()));
  for (const std::string& node : nodes) {
    read_node(runtime["nodes"][node], result.options.emplace_back(shared));
    read_stages(runtime, runtime["nodes"][node], result.options.back());
    result.governors.push_back(
        read_governor(runtime, runtime["nodes"][node], result.options.back()));
    result.metrics.push_back(metrics_of(runtime["nodes"][node]));
  }
  return result;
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
