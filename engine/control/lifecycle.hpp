// How the nodes of a run agree on when rows may move, and on how the run ended. There is no
// leader: each node tells every other a few notices, and all draw the same conclusions.
//
//   bound    The node's parts behind a gate accept their columns. From all: the gate opens.
//   drained  The node's parts have ended. From all: the outcome is fixed, and on success each
//            node commits its outputs.
//   done     The node has no more to do. From all: the run is over.
//
// `stop` and `failed` may come at any time. Notices need only arrive in each sender's order.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/agents/part_state.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

struct Notice {
  enum class Kind : uint8_t { bound, stop, failed, drained, done };

  Kind kind;
  uint32_t value = 0;  // The gate; or the signal that stopped the node, if any.
  Failure failure = {};

  ByteWriter encode() const;
  // Throws Malformed.
  static Notice decode(Bytes bytes);
};

struct Outcome {
  std::optional<Failure> failure;
  int signal = 0;  // That cut the run short.
};

class Lifecycle {
 public:
  // None of these may call back into the Lifecycle.
  class Effects {
   public:
    virtual ~Effects() = default;

    virtual void tell_others(const Notice& notice) = 0;
    virtual void open_gate(GateId gate) = 0;
    virtual void stop_sources() = 0;
    virtual std::optional<Failure> commit() = 0;
  };

  Lifecycle(const Graph& graph, NodeId self, Effects& effects);

  void on_event(const Event& event);
  void on_signal(int signal);
  // From another node.
  void on_notice(const Notice& notice);

  // Once this is true nothing changes, and the node may leave.
  bool over() const { return over_; }
  const Outcome& outcome() const { return outcome_; }

 private:
  struct Gate {
    size_t unbound_here = 0;   // Parts.
    size_t unbound_nodes = 0;  // Of those that have a part behind it.
  };

  void announce(const Notice& notice);
  void on_bound(GateId gate);
  void on_failure(const Failure& failure);
  void on_all_drained();

  const Graph& graph_;
  Effects& effects_;
  std::vector<Gate> gates_;
  size_t running_here_ = 0;
  size_t undrained_nodes_;
  size_t unfinished_nodes_;
  uint32_t stop_signal_ = 0;
  Outcome outcome_;
  bool over_ = false;
};

}  // namespace swell
