// Simulated sockets: bounded byte pipes that delay, cut writes and reads anywhere, and fail as TCP
// does.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "tests/sim/timeline.hpp"
#include "transport/core/connection.hpp"
#include "transport/core/socket.hpp"

namespace swell::sim {

class Network {
 public:
  Network(Timeline& timeline, size_t pipe_bytes) : timeline_(timeline), pipe_bytes_(pipe_bytes) {}

  std::pair<Socket, Socket> sockets(size_t near_host, size_t far_host);
  // Two ends of a TCP transport connection, on simulated sockets.
  std::pair<std::unique_ptr<Connection>, std::unique_ptr<Connection>> connect(size_t frame_bytes);

  // What poll() would say of the made-up descriptors.
  bool is_ready(const pollfd& watched) const;
  bool is_ready(const WakeSet& wakes) const;
  // Calls `handler`, for as long as it lives, whenever the descriptor's readiness may have changed.
  void on_change(int descriptor, std::weak_ptr<std::function<void()>> handler);

  // Resets a random open connection: bytes in flight are lost, and each end notices after its own
  // delay. Returns false if none is open.
  bool reset_one();
  // A lost write arrives late, and holds up those behind it.
  void lose_one_in(size_t writes) { lose_one_in_ = writes; }
  void cut_off(size_t host) { cut_off_.emplace(host, timeline_.now()); }
  void heal() { cut_off_.clear(); }
  bool connects(size_t a, size_t b) const { return !cut_off_.contains(a) && !cut_off_.contains(b); }
  // Closes a host's sockets, as its kernel does when a process ends.
  void close_all_of(size_t host);

 private:
  class Stream;

  // One direction of a connection. Descriptor i reads pipe i, and writes pipe i ^ 1.
  struct Pipe {
    size_t host;  // The reader's host.
    std::vector<std::byte> unread = {};
    size_t arrived = 0;  // How much of `unread` has reached the far end.
    size_t written = 0;
    Instant last_arrival = {};
    bool closed = false;  // Its reader knows that no more will come.
    bool reset = false;
    // What a partition has held up, until the next try after it has healed.
    size_t held = 0;
    bool held_close = false;
    Instant held_since = never;
    std::weak_ptr<std::function<void()>> handler = {};
  };

  void send(size_t pipe, size_t bytes, bool close);
  void try_to_deliver(size_t pipe, Duration next_try);
  void hang_up(size_t descriptor);
  void notify(size_t descriptor);

  Timeline& timeline_;
  size_t pipe_bytes_;
  std::deque<Pipe> pipes_;
  size_t lose_one_in_ = 0;
  std::map<size_t, Instant> cut_off_;
};

}  // namespace swell::sim
