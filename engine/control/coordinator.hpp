// How the nodes of a run agree on its checkpoints. The first node leads, and one checkpoint is
// under way at a time. This makes no system call.
//
//   wanted    A part has something that no checkpoint holds. Without this, nothing happens.
//   begin     From the leader: the sources send the epoch's barrier.
//   saved     The node's parts have met the barrier or have ended, and their state is on disk.
//             From every node: the leader writes the manifest.
//   complete  From the leader: the manifest is on disk, so the sinks commit.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/graph/event.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

class Coordinator {
 public:
  // Why a checkpoint is the run's last.
  enum class Ending : uint8_t { none, suspend, drain };

  // None of these may call back.
  class Effects {
   public:
    virtual ~Effects() = default;
    virtual void tell_coordinators(const std::string& notice) = 0;
    // on_rested() is to be called after the time between checkpoints.
    virtual void start_rest() = 0;
    virtual void suspend_sources() = 0;
    // Each of these three leads to a CheckpointStep. The last does so only if it `is_last`.
    virtual void begin_checkpoint(uint64_t epoch, const std::vector<GateId>& gates,
                                  bool suspends) = 0;
    virtual void record_checkpoint(uint64_t epoch, std::vector<std::string> reports) = 0;
    virtual void commit_checkpoint(uint64_t epoch, bool is_last, const std::string& report) = 0;
  };

  Coordinator(size_t nodes, bool leads, bool suspends, Effects& effects)
      : nodes_(nodes), leads_(leads), suspends_(suspends), effects_(effects) {}

  // A checkpoint without the parts behind this gate would lose their saved state.
  void await(GateId gate) { awaited_.insert(gate); }
  // A checkpoint begins as soon as this gate opens, to hold where its sources have started.
  void hurry(GateId gate) { hurried_.insert(gate); }
  // The samples of some sources are rows that cannot be read again. So a suspend waits until all
  // the gates, of which there are so many, have opened.
  void drain_samples(size_t gates) { gates_to_drain_ = gates; }
  void on_rested();

  // The rest are for the Lifecycle.

  bool suspends() const { return suspends_; }
  void on_bound_here() { is_bound_ = true; }
  void on_gate_open(GateId gate);
  // Each takes the signal that has stopped the run, or 0.
  void suspend(uint32_t signal);
  void on_all_drained(uint32_t signal);
  // No checkpoint begins or completes after this.
  void halt() { is_halted_ = true; }
  void on_step(const CheckpointStep& step);
  // Throws Malformed.
  void on_notice(const std::string& bytes);

  // The run's last checkpoint is committed on this node.
  bool is_over() const { return is_over_; }
  uint32_t signal() const { return signal_; }

 private:
  struct Message {
    enum class Kind : uint8_t { wanted, begin, saved, complete };

    Kind kind;
    uint64_t epoch;
    std::string report = {};
    Ending ending = Ending::none;
    uint32_t signal = 0;
    std::vector<GateId> gates = {};
  };

  void announce(const Message& message);
  void on_message(const Message& message);
  void begin_if_due();

  size_t nodes_;
  bool leads_;
  bool suspends_;
  Effects& effects_;
  uint64_t wanted_ = 0;
  uint64_t begun_ = 0;
  uint64_t completed_ = 0;
  Ending ending_ = Ending::none;  // Whether the checkpoint that has begun ends the run, and how.
  uint32_t signal_ = 0;
  bool is_halted_ = false;
  bool is_over_ = false;

  // Only the leader uses these members:
  std::set<GateId> awaited_{0};
  std::set<GateId> hurried_;
  std::vector<GateId> open_gates_;
  size_t gates_to_drain_ = 0;
  bool is_bound_ = false;
  bool is_rested_ = false;
  Ending next_ending_ = Ending::none;
  uint32_t next_signal_ = 0;
  std::vector<std::string> reports_;
};

}  // namespace swell
