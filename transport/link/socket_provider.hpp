// Makes and takes a node's calls: on TCP, or in a simulation.
#pragma once

#include <string>

#include "transport/core/socket.hpp"
#include "transport/link/address.hpp"
#include "transport/link/control_loop.hpp"

namespace swell {

struct Dialled {
  Socket socket = {};
  std::string trouble = {};  // If there is none.
  bool refused = false;      // The host answered that nothing listens there.
};

class SocketProvider {
 public:
  virtual ~SocketProvider() = default;

  // `patience` is for the host's answer, after its name has been looked up.
  [[nodiscard]] virtual Cancellable dial(const Address& address, Duration patience,
                                         std::function<void(Dialled)> done) = 0;
  // From now on.
  virtual void answer(std::function<void(Socket)> caller) = 0;
};

// `listener` is needed only to answer. The kernel probes a connection that was dialled whenever it
// has been quiet for `probe_interval`, so that a loss shows even then.
std::unique_ptr<SocketProvider> make_socket_provider(
    ControlLoop& loop, Descriptor listener = {}, Duration probe_interval = std::chrono::seconds(2));

}  // namespace swell
