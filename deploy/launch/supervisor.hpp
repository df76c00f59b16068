// Stays with the processes of a run until all have ended: passes on signals, ends the rest when one
// fails, and works out how the run went.
#pragma once

#include "deploy/launch/result.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

// The nodes of a run, wherever they are. They have been started.
class NodeGroup {
 public:
  struct Handlers {
    // Once for each node. `death` says why, if it did not end by itself.
    std::function<void(NodeId, const std::optional<Outcome>&,
                       const std::optional<std::string>& death)>
        ended;
    // Not of any node.
    std::function<void(const Failure&)> failed;
  };

  virtual ~NodeGroup() = default;

  virtual void watch(ControlLoop& loop, Handlers handlers) = 0;
  virtual void stop(int signal) = 0;
  // Asks them to end at once, and then makes them.
  virtual void abort() = 0;
  virtual void kill() = 0;
  // The latest of each node that has given any.
  virtual std::vector<Json> figures() const = 0;
};

// Stop signals must already be held.
RunResult supervise(ControlLoop& loop, NodeGroup& group, const std::vector<std::string>& nodes,
                    const ShowProgress& show_progress);

}  // namespace swell
