// A node's checkpoints, as its control thread sees them: the folder, the manifest that the run
// starts from, and what the Coordinator has the node do.
#pragma once

#include <functional>

#include "engine/checkpoint/bucket.hpp"
#include "engine/control/coordinator.hpp"
#include "engine/node/node.hpp"
#include "plan/place/physical_plan.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

class NodeCheckpoints final : private Coordinator::Effects {
 public:
  struct Handlers {
    std::function<void(const std::string& notice)> tell_others;
    std::function<void()> suspend_sources;
    std::function<void(uint64_t epoch)> completed;
  };

  // `engine` is made later, and before any checkpoint begins.
  NodeCheckpoints(ControlLoop& loop, const LogicalPlan& query, NodeId node,
                  std::optional<Node>& engine, Handlers handlers);

  // Some source has rows in its sample that it cannot read again.
  bool drains_samples() const;
  Coordinator& coordinator() { return coordinator_; }

  // The first node claims the folder, and gives the manifest for the others to start() from. Both
  // throw QueryError or std::system_error.
  std::string lead();
  void start(const std::string& manifest);
  bool has_started() const { return start_.has_value(); }

  // The rest need it to have started.
  const Manifest& manifest() const { return *start_; }
  // Throws Failed.
  void resume(PhysicalPlan& plan);
  CheckpointSetup setup(const std::map<StableId, uint64_t>& source_bytes);
  // On the first node, once every node has completed its outputs.
  void note_success();

  // The run has failed, so nothing is to wait for a server of checkpoints.
  void cancel() { storage_->cancel(); }

  // Only the first node has any.
  std::optional<CheckpointStats> stats() const;

 private:
  void tell_coordinators(const std::string& notice) override { handlers_.tell_others(notice); }
  void start_rest() override;
  void suspend_sources() override { handlers_.suspend_sources(); }
  void begin_checkpoint(uint64_t epoch, const std::vector<GateId>& gates, bool suspends) override;
  void record_checkpoint(uint64_t epoch, std::vector<std::string> reports) override;
  void commit_checkpoint(uint64_t epoch, bool is_last, const std::string& report) override;

  ControlLoop& loop_;
  const LogicalPlan& query_;
  const CheckpointOptions& options_;
  NodeId node_;
  std::optional<Node>& engine_;
  Handlers handlers_;
  std::unique_ptr<Storage> storage_;
  Coordinator coordinator_;
  std::optional<Manifest> start_;
  bool has_resumed_ = false;

  CheckpointStats stats_;
  Instant begun_at_;
  uint64_t bytes_ = 0;  // The size of the checkpoint that is under way.
};

}  // namespace swell
