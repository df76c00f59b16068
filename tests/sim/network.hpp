// Simulated connections: bounded byte pipes that delay, and cut writes and reads anywhere.
#pragma once

#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "tests/sim/timeline.hpp"
#include "transport/core/connection.hpp"

namespace swell::sim {

class Network {
 public:
  // One direction of a connection.
  struct Pipe {
    std::vector<std::byte> unread;
    size_t arrived = 0;  // How much of `unread` has reached the far end.
    Instant last_arrival = {};
    bool closed = false;  // Its writer has gone.
  };

  Network(Timeline& timeline, size_t pipe_bytes) : timeline_(timeline), pipe_bytes_(pipe_bytes) {}

  std::pair<std::unique_ptr<Connection>, std::unique_ptr<Connection>> connect(size_t frame_bytes);

  // What poll() would say of the made-up descriptors that the connections put there.
  bool is_ready(const WakeSet& wakes) const;

 private:
  class End;

  Timeline& timeline_;
  size_t pipe_bytes_;
  std::deque<Pipe> pipes_;  // Descriptor i reads pipe i, and writes pipe i ^ 1.
};

}  // namespace swell::sim
