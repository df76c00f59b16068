// A simulated host, as a node's control thread sees it: an event loop and a socket provider.
#pragma once

#include "tests/sim/network.hpp"
#include "transport/net/socket_provider.hpp"

namespace swell::sim {

class Machine final : public EventLoop {
 public:
  // The port of an address is the index of its machine in `all`.
  Machine(Timeline& timeline, Network& network, const std::vector<Machine*>& all, size_t index)
      : timeline_(timeline), network_(network), all_(all), index_(index) {}

  Instant now() const override { return timeline_.now(); }
  void after(Duration delay, Handler handler) override;
  Cancellable when_ready(int descriptor, short events, Handler handler) override;

  std::unique_ptr<SocketProvider> sockets();

  // No handler runs after this, its connections close, and calls to it are refused.
  void end_process();
  bool has_ended() const { return ended_; }

 private:
  class Calls;

  Timeline& timeline_;
  Network& network_;
  const std::vector<Machine*>& all_;
  size_t index_;
  std::function<void(Socket)> answer_;
  bool ended_ = false;
};

}  // namespace swell::sim
