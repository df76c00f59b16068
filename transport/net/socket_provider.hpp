// Dials and accepts a node's sockets: on TCP, or in a simulation.
#pragma once

#include <string>

#include "transport/core/socket.hpp"
#include "transport/net/address.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

struct Dialled {
  Socket socket = {};
  std::string trouble = {};  // Why there is no socket.
  bool refused = false;      // The host answered that nothing listens there.
};

class SocketProvider {
 public:
  virtual ~SocketProvider() = default;

  // `patience` limits the wait for the host's answer, and excludes the name look-up.
  [[nodiscard]] virtual Cancellable dial(const Address& address, Duration patience,
                                         std::function<void(Dialled)> done) = 0;
  // Passes every accepted socket to `caller`, from now on.
  virtual void answer(std::function<void(Socket)> caller) = 0;
};

// `listener` is needed only to answer. The kernel probes a connection that was dialled whenever it
// has been quiet for `probe_interval`, so that a loss shows even then.
std::unique_ptr<SocketProvider> make_socket_provider(
    ControlLoop& loop, Descriptor listener = {}, Duration probe_interval = std::chrono::seconds(2));

}  // namespace swell
