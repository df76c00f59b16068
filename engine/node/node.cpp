#include "engine/node/node.hpp"

#include <utility>

#include <fmt/format.h>

#include "engine/agents/operator_agent.hpp"
#include "engine/agents/parallel_kernel.hpp"
#include "engine/agents/prepare_agent.hpp"
#include "engine/agents/receive_agent.hpp"
#include "engine/agents/send_agent.hpp"
#include "engine/agents/sequential_kernel.hpp"
#include "engine/agents/sink_agent.hpp"
#include "engine/agents/source_agent.hpp"
#include "engine/queue/manager.hpp"
#include "transport/core/invariant.hpp"

namespace swell {

Node::Node(const Graph& graph, NodeId self, const NodeOptions& options, const Connect& connect,
           Report report, std::optional<CheckpointSetup> checkpoints)
    : graph_(graph), options_(options), report_(std::move(report)) {
  if (options.stages == Stages::one_thread) {
    receive_ = process_ = prepare_ = send_ = &add_stage("inline");
  } else if (options.stages == Stages::two_threads) {
    receive_ = &add_stage("receive");
    process_ = prepare_ = send_ = &add_stage("process");
  } else {
    receive_ = &add_stage("receive");
    if (options.schedule == Schedule::chained) process_ = &add_stage("process");
    prepare_ = &add_stage("prepare");
    send_ = &add_stage("send");
  }
  if (options.schedule == Schedule::dynamic) add_pool();
  // Upstream first, so that one step of a stage carries a batch through all its agents.
  std::vector<Link> links_out;
  for (const Link& link : graph.links()) {
    if (link.to == self) add_link_in(link, connect(link), checkpoints.has_value());
    if (link.from == self) links_out.push_back(link);
  }
  for (PartId id = 0; id < graph.parts.size(); ++id) {
    if (graph.parts[id].node == self) add_part(id);
  }
  add_links_out(links_out, connect);
  if (checkpoints) add_keeper(std::move(*checkpoints));
  if (options.adaptive && options.controller.can_spin()) add_manager(self);
}

Node::~Node() { halt(); }

// Operators that hold changes spend the latency budget themselves, so the waves must be short.
WaitOptions Node::wait_options() const {
  WaitOptions wait = options_.wait;
  if (graph_.holds_changes) wait.latency_budget /= 3;
  return wait;
}

Stage& Node::add_stage(const char* name) {
  return stages_.emplace_back(name, wait_options(), report_);
}

// A helper thread has no link to poll, and a fixed sleep would hold a pipe to a trickle.
Stage& Node::add_helper(const char* name) {
  WaitOptions wait{.latency_budget = wait_options().latency_budget};
  if (options_.wait.mode != WaitMode::automatic) wait.mode = WaitMode::interrupt;
  return stages_.emplace_back(name, wait, report_);
}

template <class SomeAgent, class... Arguments>
SomeAgent& Node::add_agent(Stage& stage, std::string label, Arguments&&... arguments) {
  agents_.push_back(std::make_unique<SomeAgent>(std::forward<Arguments>(arguments)...));
  stage.add(*agents_.back(), std::move(label));
  return static_cast<SomeAgent&>(*agents_.back());
}

template <class T>
Lane<T>& Node::add_lane(std::string name, Stage& from, Stage& to) {
  LaneOptions options = options_.lanes;
  // A long step saves wakes, and within a thread there are none.
  if (&from == &to) options.items = std::min<size_t>(options.items, 512);
  lanes_.push_back(std::make_unique<Lane<T>>(std::move(name), options, from.bell(), to.bell()));
  return static_cast<Lane<T>&>(*lanes_.back());
}

StreamOutlet& Node::produce(StreamId stream, Place place) {
  return streams_.try_emplace(stream, options_.batch_rows, place).first->second.outlet;
}

Lane<Message>& Node::consume(StreamId stream, Place place, const std::string& consumer,
                             bool takes_any_size) {
  LocalStream& local = streams_.at(stream);
  auto& lane = add_lane<Message>(graph_.streams[stream].name + " -> " + consumer,
                                 local.producer.stage, place.stage);
  local.outlet.connect(lane, takes_any_size && options_.coalesce);
  if (pool_) pool_->connect(lane, local.producer.kernel, place.kernel);
  return lane;
}

void Node::add_pool() {
  pool_.emplace(options_.rules);
  for (size_t i = 0; i < options_.workers.value_or(1); ++i) {
    Stage& stage = add_stage("worker");
    stage.add(pool_->add_worker(stage.bell()), "a worker");
    if (i == 0) process_ = &stage;
  }
}

void Node::add_keeper(CheckpointSetup setup) {
  const auto add_job_queue = [this](const char* name) -> JobQueue& {
    Stage& stage = add_helper(name);
    return add_agent<JobQueue>(stage, "checkpoints", stage.bell());
  };
  JobQueue& writing = add_job_queue("checkpoint");
  keeper_.emplace(std::move(setup), writing, add_job_queue("merge"), report_,
                  [this] { ring_all(); });
}

void Node::add_link_in(const Link& link, std::unique_ptr<Connection> connection,
                       bool takes_barriers) {
  has_links_in_ = true;
  add_agent<ReceiveAgent>(
      *receive_, graph_.label_of(link),
      LinkReceiver(std::move(connection), link.stream, options_.link, receive_->bell()),
      receive_->gatherer().add_inlet(), produce(link.stream, {*receive_}), takes_barriers);
}

void Node::add_part(PartId id) try {
  const Part& part = graph_.parts[id];
  PartState& state = parts_.emplace_back(id, part, report_, running_parts_);
  ++running_parts_;
  match(
      part.make,
      [&](const MakeSource&) {
        Stage& stage = part.blocks ? add_helper("read") : *receive_;
        std::vector<StreamOutlet*> outputs;
        outputs.reserve(part.outputs.size());
        for (const StreamId output : part.outputs) outputs.push_back(&produce(output, {stage}));
        add_agent<SourceAgent>(stage, part.label, state, stage.gatherer().add_inlet(), outputs,
                               budget_);
      },
      [&](const MakeOperator&) { add_operator(state); },
      [&](const MakeSink& make) {
        state.sink = make();
        Stage& stage = part.blocks ? add_helper("write") : *send_;
        add_agent<SinkAgent>(stage, part.label, state,
                             consume(part.inputs[0], {stage}, part.name, true),
                             options_.batch_rows);
      });
  for (const Port port : part.rejecting_outputs)
    streams_.at(part.outputs[port]).outlet.tap().take_always(state.watermark);
} catch (const std::exception&) {
  throw Failed(Failure::from_current_exception(graph_.parts[id].label));
}

void Node::add_operator(PartState& state) {
  const Part& part = state.part;
  Place place{options_.schedule == Schedule::pipelined ? add_stage("process") : *process_};
  if (pool_) place.kernel = pool_->next_id();
  std::vector<Lane<Message>*> inputs;
  std::vector<StreamOutlet*> outputs;
  inputs.reserve(part.inputs.size());
  outputs.reserve(part.outputs.size());
  for (const StreamId input : part.inputs)
    inputs.push_back(&consume(input, place, part.name, part.stateless && !pool_));
  for (const StreamId output : part.outputs) outputs.push_back(&produce(output, place));

  const OperatorContext context{graph_.live, budget_, options_.wait.latency_budget,
                                options_.batch_rows};
  if (!pool_) {
    add_agent<OperatorAgent>(place.stage, part.label, state, inputs, outputs, context);
    return;
  }
  if (part.stateless && pool_->workers() > 1) {
    kernels_.push_back(
        std::make_unique<ParallelKernel>(state, *inputs[0], outputs, context, *pool_));
  } else {
    kernels_.push_back(std::make_unique<SequentialKernel>(
        part.label, std::make_unique<OperatorAgent>(state, inputs, outputs, context)));
  }
  pool_->add(*kernels_.back(), part.worker);
}

void Node::add_links_out(const std::vector<Link>& links, const Connect& connect) {
  std::map<StreamId, PrepareAgent*> packers;
  for (const Link& link : links) {
    const Stream& stream = graph_.streams[link.stream];
    PrepareAgent*& packer = packers[link.stream];
    if (!packer) {
      packer =
          &add_agent<PrepareAgent>(*prepare_, graph_.parts[stream.producer].label,
                                   consume(link.stream, {*prepare_}, "(prepare)", true),
                                   options_.link.frame_bytes, options_.coalesce, has_links_in_);
    }
    auto& frames = add_lane<Frame>(
        fmt::format("{} -> (send to {})", stream.name, graph_.nodes[link.to]), *prepare_, *send_);
    packer->connect(frames);
    add_agent<SendAgent>(*send_, graph_.label_of(link), frames,
                         LinkSender(connect(link), link.stream, options_.link, links_out_[link]));
  }
}

void Node::add_manager(NodeId self) {
  std::vector<LaneControl*> lanes;
  for (const auto& lane : lanes_) {
    if (lane->joins_threads()) lanes.push_back(lane.get());
  }
  if (lanes.empty()) return;
  const std::string label = fmt::format("node '{}'", graph_.nodes[self]);
  const std::vector<Runner*> threads = runners();
  Stage& stage = add_helper("manager");
  add_agent<Manager>(stage, label, label, threads, lanes, options_.controller, stage.bell());
}

std::vector<Runner*> Node::runners() {
  std::vector<Runner*> runners;
  runners.reserve(stages_.size());
  for (Stage& stage : stages_) runners.push_back(&stage.runner());
  return runners;
}

void Node::start() {
  started_ = true;
  for (Runner* runner : runners()) runner->start();
}

void Node::ring_all() {
  for (Stage& stage : stages_) stage.bell().ring_owner();
}

void Node::bind(GateId gate, const Graph& bound) {
  ensure(bound.parts.size() == graph_.parts.size() && bound.streams.size() == graph_.streams.size(),
         "binding a late source does not change the shape of the graph");
  for (auto& [id, local] : streams_) {
    const Stream& stream = bound.streams[id];
    if (bound.parts[stream.producer].gate == gate) local.outlet.bind(stream.schema);
  }
  for (PartState& state : parts_) {
    if (state.part.gate == gate) bind_part(state, bound);
  }
}

void Node::bind_part(PartState& state, const Graph& bound) try {
  if (bound.parts[state.id].resumption)
    state.saver = &keeper_->add(state.id, bound.parts[state.id]);
  match(
      bound.parts[state.id].make,
      [&](const MakeSource& make) {
        state.source = make();
        if (stopped_) state.stop_source();
      },
      [&](const MakeOperator& make) { state.make_operator = make; },
      [&](const MakeSink&) {
        const Schema columns = bound.streams[state.part.inputs[0]].schema.visible();
        state.sink_columns = columns.fields.size();
        state.sink->bind(columns);
        // The times of a bounded input say nothing of how long its rows took.
        std::optional<size_t> births = state.sink->birth_column();
        if (!births && graph_.live)
          births = bound.streams[state.part.inputs[0]].schema.find(HiddenColumn::event_time);
        if (births) state.latency = std::make_unique<LiveLatency>(*births);
      });
} catch (const std::exception&) {
  throw Failed(Failure::from_current_exception(state.part.label));
}

void Node::open_gate(GateId gate) {
  if (gate == 0 && parts_.empty()) report_(Drained());
  for (PartState& state : parts_) {
    if (state.part.gate == gate) state.gate_open.store(true);
  }
  ring_all();
}

void Node::stop_sources() {
  stopped_ = true;
  for (PartState& state : parts_) state.stop_source();
  for (Stage& stage : stages_) stage.gatherer().cancel();
  ring_all();
}

void Node::stop_sources_after_failure() {
  for (PartState& state : parts_) state.stopped_by_failure.store(true);
  stop_sources();
}

void Node::suspend_sources() {
  for (PartState& state : parts_) state.is_suspended.store(true);
  stop_sources();
}

std::optional<Failure> Node::succeed() {
  for (PartState& state : parts_) {
    try {
      if (state.sink) state.sink->succeed();
    } catch (const std::exception&) {
      return Failure::from_current_exception(state.part.label);
    }
  }
  for (PartState& state : parts_) {
    if (state.source) state.source->succeed();
  }

  return std::nullopt;
}

void Node::halt() {
  if (keeper_) keeper_->cancel();
  for (Runner* runner : runners()) runner->stop();
  stop_sources_after_failure();
  for (PartState& state : parts_) {
    if (state.sink) state.sink->cancel();
  }
  for (Runner* runner : runners()) runner->join();
}

std::pair<Schema, std::vector<TappedRow>> Node::sample(StreamId stream) {
  StreamOutlet& outlet = streams_.at(stream).outlet;
  return {outlet.schema() ? *outlet.schema() : Schema(), outlet.tap().read()};
}

std::vector<StreamStats> Node::stream_stats() const {
  std::vector<StreamStats> stats;
  stats.reserve(streams_.size());
  for (const auto& [id, local] : streams_)
    stats.push_back({id, local.outlet.rows(), local.outlet.fill()});
  return stats;
}

std::vector<ThreadStats> Node::thread_stats() {
  std::vector<ThreadStats> stats;
  stats.reserve(stages_.size());
  for (Stage& stage : stages_) stats.push_back(stage.runner().stats());
  return stats;
}

NodeStats Node::stats() {
  NodeStats stats;
  const Instant now = Clock::now();
  for (PartState& state : parts_) {
    const bool has_backlog = state.source && state.gate_open.load() && state.ended.load() == never;
    stats.parts.push_back(
        {state.id, state.rows_in.get(), state.rows_out.get(), state.all_bad_rows(),
         state.first_row.load(), state.ended.load(), state.late_rows.get(),
         state.peak_state_bytes.get(), state.expired_keys.get(),
         std::max(state.idle.worked(now), Duration()) + Duration(state.parallel_work_ns.load()),
         state.state_bytes.load(), state.watermark.load(),
         has_backlog ? state.backlog.read(*state.source) : Backlog(), state.latency.get()});
  }

  const auto stall = [this](const Counter& total_ns, const std::atomic<Instant>& counted) {
    const Duration total(total_ns.get());
    const Instant since = counted.load();
    return started_ && since != never ? total + (Clock::now() - since) : total;
  };
  for (const auto& [link, counters] : links_out_) {
    stats.links.push_back({link, counters.shares_memory, counters.frames.get(),
                           counters.bytes.get(), counters.credit_messages.get(),
                           stall(counters.credit_stall_ns, counters.credit_stall_counted),
                           stall(counters.write_stall_ns, counters.write_stall_counted),
                           counters.reconnects.get()});
  }
  stats.threads = thread_stats();
  for (const auto& lane : lanes_) {
    stats.queues.push_back({lane->name(), lane->mode(), lane->switches(), lane->rollbacks()});
  }
  return stats;
}

}  // namespace swell
