// Turns a node's link sockets into connections of its transport, without holding up the control
// loop.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "engine/graph/failure.hpp"
#include "engine/graph/graph.hpp"
#include "transport/core/transport.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

class LinkOpener {
 public:
  struct Handlers {
    std::function<void()> idle;  // Every link so far is open.
    std::function<void(const Failure&)> failed;
  };

  LinkOpener(ControlLoop& loop, const Graph& graph, NodeId self, Transport& transport,
             Handlers handlers);

  // `adapt` is given the connection once it is open, and gives the one to use.
  using Adapt = std::function<std::unique_ptr<Connection>(std::unique_ptr<Connection>)>;
  // If it `falls_back` and the socket is lost or replaced meanwhile, `adapt` is given null instead.
  void open(const Link& link, Socket socket, Adapt adapt = {}, bool falls_back = false);
  // One that is not open yet, or null.
  const Link* pending() const {
    if (broken_) return &*broken_;
    return openings_.empty() ? nullptr : &openings_.begin()->first;
  }
  std::unique_ptr<Connection> take(const Link& link) { return std::move(connections_.at(link)); }

 private:
  struct Attempt {
    std::unique_ptr<Opening> opening;  // Null once it has fallen back.
    Adapt adapt;
    bool falls_back = false;

    std::unique_ptr<Connection> poll();
  };

  void poll();
  void report_current_exception(const Link& link);

  ControlLoop& loop_;
  const Graph& graph_;
  NodeId self_;
  Transport& transport_;
  Handlers handlers_;
  std::optional<Link> broken_;
  std::map<Link, Attempt> openings_;
  std::map<Link, std::unique_ptr<Connection>> connections_;
};

}  // namespace swell
