// How the nodes of a run agree on when rows may move, and on how the run ended. There is no
// leader: each node tells every other a few notices, and all draw the same conclusions.
//
//   sampled  The node has opened its sources behind a gate. Gate 0 needs this from every node, and
//            any other gate from the node of its one source. Every node then binds the gate's
//            parts.
//   bound    The node's parts behind a gate are ready. From every node: the gate opens.
//   drained  The node's parts have ended. From every node: the outcome is fixed, and on success
//            each node commits its outputs.
//   done     The node has no more to do. From every node: the run is over.
//
// `stop` and `failed` may come at any time. Notices need only arrive in each sender's order.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/event.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

struct Notice {
  enum class Kind : uint8_t { bound, stop, failed, drained, done, sampled };

  Kind kind;
  uint32_t value = 0;     // The gate; or the signal that stopped the node; or a Failure::Kind.
  std::string text = {};  // The report on the sources, or the message of the failure.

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
    // Leads, sooner or later, to a Bound event or a Failure. A later gate is bound only after gate
    // 0 has opened. May throw Malformed.
    virtual void bind(GateId gate, std::span<const std::string> reports) = 0;
    virtual void open_gate(GateId gate) = 0;
    virtual void stop_sources() = 0;
    virtual std::optional<Failure> commit() = 0;
  };

  Lifecycle(size_t nodes, size_t gates, Effects& effects);

  void on_event(const Event& event);
  void on_signal(int signal);
  // From another node. Throws Malformed.
  void on_notice(const Notice& notice);

  // Once this is true nothing changes, and the node may leave.
  bool over() const { return over_; }
  const Outcome& outcome() const { return outcome_; }

 private:
  struct Gate {
    size_t missing_reports;
    size_t unbound_nodes;
    std::vector<std::string> reports = {};
  };

  void announce(const Notice& notice);
  void announce(const Failure& failure);
  void on_sampled(GateId gate, const std::string& report);
  void on_bound(GateId gate);
  void on_failure(const Failure& failure);
  void on_all_drained();

  Effects& effects_;
  std::vector<Gate> gates_;
  size_t undrained_nodes_;
  size_t unfinished_nodes_;
  uint32_t stop_signal_ = 0;
  Outcome outcome_;
  bool over_ = false;
};

}  // namespace swell
