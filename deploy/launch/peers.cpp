#include "deploy/launch/peers.hpp"

#include <fmt/format.h>

#include "deploy/launch/connections.hpp"
#include "transport/core/log.hpp"

namespace swell {

Peers::Peers(ControlLoop& loop, const PhysicalPlan& plan, const Cluster& cluster, NodeId self,
             Transport& transport, Handlers handlers)
    : loop_(loop),
      plan_(plan),
      cluster_(cluster),
      self_(self),
      handlers_(std::move(handlers)),
      opener_(
          loop, plan.graph, self, transport,
          {std::bind_front(&Peers::on_opened, this), [this] { on_progress(); }, handlers_.failed}) {
}

void Peers::join(Descriptor listener) {
  if (listener) {
    std::vector<ConnectionId> control = connections_of(plan_.graph, self_, plan_.logical.is_script);
    std::erase_if(control,
                  [](const ConnectionId& id) { return id.stream != ConnectionId::control; });
    mesh_.emplace(
        loop_,
        make_socket_provider(loop_, std::move(listener), cluster_.peer_timeout / beats_per_timeout),
        Membership{cluster_.nodes, self_, cluster_.secret, sha256_of(plan_.logical.text),
                   cluster_.tls, cluster_.peer_timeout},
        control,
        Mesh::Handlers{
            .link = [this](const ConnectionId& id, const Socket& socket) { on_socket(id, socket); },
            .progressed = [this] { on_progress(); },
            .renewed = handlers_.renewed,
            .received = handlers_.received,
            .refused =
                [this](const std::string& why) { handlers_.gave_up({Failure::Kind::query, why}); },
            .lost =
                [this](const std::string& why) {
                  handlers_.failed({Failure::Kind::lost_peer, why});
                },
            .visited = handlers_.visited});
  }
  watch_progress();
}

void Peers::open_links() {
  std::vector<ConnectionId> sockets;
  for (const ConnectionId& id : connections_of(plan_.graph, self_, plan_.logical.is_script)) {
    if (id.stream == ConnectionId::control || plan_.logical.runtime.transport.name == "tcp") {
      sockets.push_back(id);
    } else {
      opener_.open({id.stream, id.from, id.to}, mesh_->tunnel_for(id));
    }
  }
  if (mesh_) mesh_->add(sockets);
  linking_ = true;
  watch_progress();
}

void Peers::watch_progress() {
  if (!is_missing_any()) return on_progress();
  complaint_ = loop_.timer(patience_with_peers, [this] {
    if (waiting_ && is_missing_any()) log_info("waiting for {}", describe_missing());
  });
  timeout_ = loop_.timer(cluster_.connect_timeout, [this] {
    if (!waiting_ || !is_missing_any()) return;
    handlers_.gave_up({Failure::Kind::lost_peer,
                       fmt::format("gave up on {} after the connect_timeout of {}s",
                                   describe_missing(), to_seconds(cluster_.connect_timeout))});
  });
}

void Peers::on_progress() {
  if (is_missing_any()) return;
  complaint_ = {};
  timeout_ = {};
  if (!std::exchange(joined_, true)) return handlers_.joined();
  if (std::exchange(linking_, false)) handlers_.linked();
}

// Where `auto` finds that the two nodes cannot share memory, the link needs a socket after all.
void Peers::on_opened(const Link& link, std::unique_ptr<Connection> connection) {
  if (plan_.logical.runtime.transport.name != "auto" || connection->shares_memory()) {
    links_[link] = std::move(connection);
  } else if (waiting_) {
    mesh_->add({{link.from, link.to, link.stream}});
  }
}

void Peers::on_socket(const ConnectionId& id, const Socket& socket) {
  if (!waiting_ || !linking_) return;
  const size_t frame_bytes = plan_.logical.runtime.transport.link.frame_bytes;
  links_[{id.stream, id.from, id.to}] = mesh_->keep(id, socket, frame_bytes);
}

bool Peers::is_missing_any() const { return mesh_ && (!mesh_->complete() || opener_.pending()); }

std::string Peers::describe_missing() const {
  if (!mesh_->complete()) return mesh_->describe_missing();
  return fmt::format("{} (it does not connect over {})", plan_.graph.label_of(*opener_.pending()),
                     plan_.logical.runtime.transport.name);
}

void Peers::broadcast(Bytes message) {
  if (mesh_) mesh_->broadcast(message);
}

void Peers::close(bool thorough, EventLoop::Handler closed) {
  mesh_ ? mesh_->close(thorough, std::move(closed)) : loop_.post(std::move(closed));
}

}  // namespace swell
