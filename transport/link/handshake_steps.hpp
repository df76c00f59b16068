// The two halves of the handshake, each run on an event loop until its socket is proved or lost.
#pragma once

#include <optional>

#include "transport/link/event_loop.hpp"
#include "transport/link/handshake.hpp"
#include "transport/link/tls.hpp"

namespace swell {

// Must outlive the introductions that are given it.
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
    lost,      // The connection was, or the other end said nothing.
  };

  Result result;
  std::string reason = {};
  Socket socket = {};  // The rest are set if it was accepted.
  ConnectionId id = {};
  Nonce incarnation = {};  // Of the other end.
};

using OnHandshakeEnd = std::function<void(HandshakeEnd)>;

// The dialler's half. With `only_look` it is accepted as soon as the listener is the one
// `expected`, and nothing is proved.
[[nodiscard]] Cancellable start_handshake(EventLoop& loop, Socket socket,
                                          const Credentials& credentials, const Hello& hello,
                                          std::optional<Nonce> expected, bool only_look,
                                          OnHandshakeEnd done);

// The listener's half. `judge` is asked about a caller that has proved the secret.
[[nodiscard]] Cancellable accept_handshake(EventLoop& loop, Socket socket,
                                           const Credentials& credentials, const Nonce& incarnation,
                                           std::function<Answer(const Hello&)> judge,
                                           OnHandshakeEnd done);

}  // namespace swell
