// One node's share of a graph: its agents, the lanes between them and the threads that run them.
//
//   links in -> receive => process => prepare => send -> links out
//
// A stream goes straight to the next stage that has work for it, since a wake costs more than a
// frame does. A source or sink that may block has a helper thread, `read` or `write`, to itself.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "engine/agents/part_state.hpp"
#include "engine/agents/state_budget.hpp"
#include "engine/checkpoint/keeper.hpp"
#include "engine/graph/graph.hpp"
#include "engine/node/node_stats.hpp"
#include "engine/node/stage.hpp"
#include "engine/queue/controller.hpp"
#include "engine/schedule/pool.hpp"
#include "engine/wire/message.hpp"
#include "transport/link/link_sender.hpp"

namespace swell {

enum class Stages {
  threads,      // One for each stage.
  two_threads,  // `receive` has one, and the other three stages share `process`.
  one_thread,
};
enum class Schedule { chained, pipelined, dynamic };

struct NodeOptions {
  Stages stages = Stages::threads;
  bool fits_stages_to_cores = false;  // The launcher is to set `stages`.
  bool fits_window_to_cache = false;  // The launcher may set `link.window_bytes`.
  Schedule schedule = Schedule::chained;
  // The workers of a dynamic schedule, once their number is settled.
  std::optional<size_t> workers;
  Rules rules;
  WaitOptions wait;
  LaneOptions lanes = {.items = 1024};  // A step of small batches is then long enough too.
  bool adaptive = true;  // The lanes start out blocking, and a controller switches them.
  ControllerOptions controller;
  LinkOptions link;
  uint32_t batch_rows = max_batch_rows;
  bool coalesce = true;
  size_t state_limit = size_t{1} << 30;
};

// Gives this node's end of a link. Called once for each.
using Connect = std::function<std::unique_ptr<Connection>(const Link&)>;

// One thread, which is none of the node's own, makes all these calls.
class Node {
 public:
  // `graph` must outlive this. Makes the sinks, and throws Failed if one cannot be made.
  Node(const Graph& graph, NodeId self, const NodeOptions& options, const Connect& connect,
       Report report, std::optional<CheckpointSetup> checkpoints = {});
  ~Node();

  void start();
  // For a simulation to step, in place of start().
  std::vector<Runner*> runners();

  // Gives the parts behind the gate their sources, operators and schemas. `bound` has the shape of
  // the node's own graph. Throws Failed.
  void bind(GateId gate, const Graph& bound);
  // Lets rows flow through the parts behind the gate.
  void open_gate(GateId gate);
  // The sources end, and what they have read drains.
  void stop_sources();
  // The same, but they end as having failed, so that no unfinished window is emitted.
  void stop_sources_after_failure();
  // The sources give what they have read, and then only barriers.
  void suspend_sources();

  // Only with checkpoints.
  Keeper& keeper() { return *keeper_; }

  // After every part has ended. Gives a failure of a sink to complete its output.
  std::optional<Failure> succeed();
  // Ends the threads, wherever they are. Connections stay open until the node is destroyed.
  void halt();

  // Has every thread look for work, such as a link's new connection.
  void ring_all();

  // Their modes may be changed while the node runs.
  const std::vector<std::unique_ptr<LaneControl>>& lanes() { return lanes_; }
  NodeStats stats();
  std::vector<ThreadStats> thread_stats();
  std::vector<StreamStats> stream_stats() const;
  // The columns and some recent rows of one of the node's streams. The next call has newer rows.
  std::pair<Schema, std::vector<TappedRow>> sample(StreamId stream);

 private:
  // Where an agent runs. For a kernel, the stage is that of the pool's first worker.
  struct Place {
    Stage& stage;
    std::optional<KernelId> kernel = {};
  };

  struct LocalStream {
    LocalStream(uint32_t batch_rows, Place place) : outlet(batch_rows), producer(place) {}

    StreamOutlet outlet;
    Place producer;
  };

  WaitOptions wait_options() const;
  Stage& add_stage(const char* name);
  Stage& add_helper(const char* name);
  template <class SomeAgent, class... Arguments>
  SomeAgent& add_agent(Stage& stage, std::string label, Arguments&&... arguments);
  template <class T>
  Lane<T>& add_lane(std::string name, Stage& from, Stage& to);
  StreamOutlet& produce(StreamId stream, Place place);
  Lane<Message>& consume(StreamId stream, Place place, const std::string& consumer,
                         bool takes_any_size);

  void add_link_in(const Link& link, std::unique_ptr<Connection> connection, bool takes_barriers);
  void add_pool();
  void add_keeper(CheckpointSetup setup);
  void add_part(PartId id);
  void add_operator(PartState& state);
  void bind_part(PartState& state, const Graph& bound);
  void add_links_out(const std::vector<Link>& links, const Connect& connect);
  void add_manager(NodeId self);

  const Graph& graph_;
  NodeOptions options_;
  Report report_;
  std::atomic<size_t> running_parts_{0};
  StateBudget budget_{options_.state_limit};
  bool has_links_in_ = false;
  bool stopped_ = false;  // So a source that is bound later must stop too.

  bool started_ = false;  // On real threads, and so on the real clock.

  // Doorbells come first so that they go last: dropping a lease may ring one.
  std::deque<Stage> stages_;
  Stage* receive_;
  Stage* process_ = nullptr;  // Under a pipelined schedule, each operator has its own.
  Stage* prepare_;
  Stage* send_;
  std::optional<Pool> pool_;

  std::optional<Keeper> keeper_;
  std::deque<PartState> parts_;
  std::map<StreamId, LocalStream> streams_;
  std::map<Link, LinkCounters> links_out_;
  std::vector<std::unique_ptr<LaneControl>> lanes_;
  std::vector<std::unique_ptr<Agent>> agents_;
  std::vector<std::unique_ptr<Kernel>> kernels_;
};

}  // namespace swell
