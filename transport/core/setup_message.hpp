// The small messages that a transport exchanges on a link's socket while it opens. No call waits,
// and each throws ConnectionLost if the peer has gone.
#pragma once

#include <sys/socket.h>

#include <cerrno>

#include "transport/core/bytes.hpp"
#include "transport/core/connection.hpp"

namespace swell {

// All of them together are far smaller than a socket's buffer, so a write is never partial.
template <Plain T>
void send_setup_message(int socket, const T& message) {
  if (send(socket, &message, sizeof message, MSG_DONTWAIT | MSG_NOSIGNAL) != sizeof message) {
    throw ConnectionLost("the connection was closed");
  }
}

template <Plain T>
struct SetupMessage {
  // True once the whole of it has come.
  bool poll(int socket) {
    if (filled == sizeof message) return true;
    const ssize_t length = recv(socket, reinterpret_cast<char*>(&message) + filled,
                                sizeof message - filled, MSG_DONTWAIT);
    if (length < 0 && errno == EAGAIN) return false;
    if (length <= 0) throw ConnectionLost("the connection was closed");
    filled += static_cast<size_t>(length);
    return filled == sizeof message;
  }

  T message{};
  size_t filled = 0;
};

}  // namespace swell
