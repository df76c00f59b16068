// A node's connections to the other nodes, made in two steps: the control connections at once, and
// the links once the plan is known. With no listener there are no other nodes, and both steps are
// done at once.
#pragma once

#include <functional>
#include <optional>

#include "deploy/cluster/cluster.hpp"
#include "deploy/launch/link_opener.hpp"
#include "plan/place/physical_plan.hpp"
#include "transport/mesh/mesh.hpp"

namespace swell {

// How long a node waits for anything before it says so, and how long it waits for missing
// neighbours once it has no need of them.
inline constexpr Duration patience_with_peers = std::chrono::seconds(2);

class Peers {
 public:
  struct Handlers {
    std::function<void()> joined;   // The control connections are made.
    std::function<void()> linked;   // After open_links(), every link is open.
    std::function<void()> renewed;  // A link has a new connection.
    std::function<void(Bytes)> received;
    std::function<void(const Failure&)> failed;   // The neighbours can be told of it.
    std::function<void(const Failure&)> gave_up;  // Some neighbour will never be there to hear.
    std::function<void(Socket, const ConnectionId&)> visited;
  };

  // `plan` may be replaced by a bound one, up to open_links().
  Peers(ControlLoop& loop, const PhysicalPlan& plan, const Cluster& cluster, NodeId self,
        Transport& transport, Handlers handlers);

  void join(Descriptor listener);
  bool has_joined() const { return joined_; }

  void open_links();
  std::unique_ptr<Connection> take(const Link& link) { return std::move(links_.at(link)); }

  void broadcast(Bytes message);
  // See ControlPlane::end_round().
  void end_round() {
    if (mesh_) mesh_->end_round();
  }

  // The run is over, so no more links are opened and none is missed.
  void stop_waiting() { waiting_ = false; }
  // Calls `closed` once the neighbours have heard everything. See Mesh::close().
  void close(bool thorough, EventLoop::Handler closed);

 private:
  void watch_progress();
  void on_progress();
  void on_opened(const Link& link, std::unique_ptr<Connection> connection);
  void on_socket(const ConnectionId& id, const Socket& socket);
  bool is_missing_any() const;
  std::string describe_missing() const;

  ControlLoop& loop_;
  const PhysicalPlan& plan_;
  const Cluster& cluster_;
  NodeId self_;
  Handlers handlers_;
  LinkOpener opener_;
  std::map<Link, std::unique_ptr<Connection>> links_;
  std::optional<Mesh> mesh_;
  Cancellable complaint_;
  Cancellable timeout_;
  bool joined_ = false;
  bool linking_ = false;  // Between open_links() and `linked`.
  bool waiting_ = true;
};

}  // namespace swell
