// The dialler's and the listener's sides of the handshake. Each runs on an event loop until the
// peer is authenticated or the socket is lost.
#pragma once

#include <optional>

#include "transport/handshake/handshake.hpp"
#include "transport/handshake/tls.hpp"
#include "transport/net/event_loop.hpp"

namespace swell {

// Must outlive the handshakes that use it.
struct Credentials {
  std::string secret;
  std::shared_ptr<const Tls> tls = {};
};

struct HandshakeEnd {
  enum class Result {
    accepted,
    refused,   // By either end, for a reason that trying again would not change.
    deferred,  // By the listener, for a reason that may pass, so the dialler should try again.
    replaced,  // The listener is not the process that was expected.
    lost,      // The connection broke, or the other end timed out.
  };

  Result result;
  std::string reason = {};
  Socket socket = {};  // This field and those below are set only if accepted.
  ConnectionId id = {};
  Nonce incarnation = {};  // The other end's.
};

using OnHandshakeEnd = std::function<void(HandshakeEnd)>;

// The dialler's side. `expected` is the listener's incarnation, if it is known. With `probe_only`,
// the handshake stops as soon as the incarnation matches, and gives no socket.
[[nodiscard]] Cancellable start_handshake(EventLoop& loop, Socket socket,
                                          const Credentials& credentials, const Hello& hello,
                                          std::optional<Nonce> expected, bool probe_only,
                                          OnHandshakeEnd done);

// The listener's side. `judge` decides on a caller that has proved that it knows the secret.
[[nodiscard]] Cancellable accept_handshake(EventLoop& loop, Socket socket,
                                           const Credentials& credentials, const Nonce& incarnation,
                                           std::function<Answer(const Hello&)> judge,
                                           OnHandshakeEnd done);

}  // namespace swell
