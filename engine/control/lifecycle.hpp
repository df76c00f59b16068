// How the nodes of a run agree on when rows may move, and on how the run ended. There is no
// leader: each node tells every other a few notices, and all draw the same conclusions.
//
//   sampled  The node has found the columns of a source. Once a node has heard all that a gate
//            needs, it plans, and binds its parts behind that gate: gate 0 before any other.
//   bound    The node's parts behind a gate are ready. From every node: the gate opens.
//   limit_ended
//            One of the final limits has ended. From all of those: the sources stop.
//   drained  The node's parts have ended. From every node: the outcome is fixed, and on success
//            each node commits its outputs.
//   done     The node has no more to do. From every node: the run is over.
//
// With checkpoints, the leader starts by telling the last manifest in `resumed`, and the
// Coordinators talk in `checkpoint`. A node is done once the run's last checkpoint is committed.
//
// `stop` and `failed` may come at any time. Notices need only arrive in each sender's order.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/control/coordinator.hpp"
#include "engine/graph/event.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

struct Notice {
  enum class Kind : uint8_t {
    bound,
    stop,
    failed,
    drained,
    done,
    sampled,
    limit_ended,
    resumed,
    checkpoint
  };

  Kind kind;
  uint32_t value = 0;     // The gate; or the signal that stopped the node; or a Failure::Kind.
  std::string text = {};  // The report, or the message of the failure.

  ByteWriter encode() const;
  // Throws Malformed.
  static Notice decode(Bytes bytes);
};

struct Outcome {
  std::optional<Failure> failure;
  int signal = 0;  // The signal that cut the run short, or 0.
};

class Lifecycle {
 public:
  // None of these may call back into the Lifecycle.
  class Effects {
   public:
    virtual ~Effects() = default;
    virtual void tell_others(const Notice& notice) = 0;
    // A report has come from any node, this one too. May throw Malformed.
    virtual void on_report(const std::string& report) = 0;
    virtual void open_gate(GateId gate) = 0;
    virtual void stop_sources() = 0;
    virtual std::optional<Failure> succeed() = 0;
    // The manifest comes from the leader, which does not hear itself.
    virtual void on_resumed(const std::string& /*manifest*/) {}
  };

  // `coordinator` is null without checkpoints.
  Lifecycle(size_t nodes, size_t gates, Effects& effects, Coordinator* coordinator = nullptr);

  // Before this node is bound.
  void expect_final_limits(size_t count) { running_limits_ = count; }

  void on_event(const Event& event);
  void on_signal(int signal);
  // An earlier run has done all that there was to do.
  void skip() { conclude(false); }
  // A notice has come from another node. Throws Malformed.
  void on_notice(const Notice& notice);

  // Once this is true nothing changes, and the node may leave.
  bool over() const { return over_; }
  const Outcome& outcome() const { return outcome_; }

 private:
  void announce(const Notice& notice);
  void announce(const Failure& failure);
  void on_bound(GateId gate);
  void on_failure(const Failure& failure);
  void on_all_drained();
  void conclude(bool has_succeeded);
  void conclude_if_committed();

  Effects& effects_;
  Coordinator* coordinator_;
  std::vector<size_t> unbound_nodes_;  // For each gate.
  size_t running_limits_ = 0;
  size_t undrained_nodes_;
  size_t unfinished_nodes_;
  uint32_t stop_signal_ = 0;
  Outcome outcome_;
  bool is_done_ = false;
  bool over_ = false;
};

}  // namespace swell
