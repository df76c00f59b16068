// Has a transport open a node's links, without holding up the control loop.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include "engine/graph/failure.hpp"
#include "engine/graph/graph.hpp"
#include "transport/core/transport.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

class LinkOpener {
 public:
  struct Handlers {
    std::function<void(const Link&, std::unique_ptr<Connection>)> opened;
    std::function<void()> idle;  // Every link so far is open.
    std::function<void(const Failure&)> failed;
  };

  LinkOpener(ControlLoop& loop, const Graph& graph, NodeId self, Transport& transport,
             Handlers handlers);

  void open(const Link& link, Socket tunnel);

  // One that is not open yet, or null.
  const Link* pending() const { return attempts_.empty() ? nullptr : &attempts_.front().link; }

 private:
  struct Attempt {
    Link link;
    Socket tunnel;
    std::unique_ptr<Opening> opening = {};  // Null until its turn has come.
  };

  void poll();
  bool advance(Attempt& attempt);

  ControlLoop& loop_;
  const Graph& graph_;
  NodeId self_;
  Transport& transport_;
  Handlers handlers_;
  std::list<Attempt> attempts_;
  Instant last_progress_;
};

}  // namespace swell
