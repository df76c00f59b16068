// The small messages that are exchanged on a socket while it opens. No call waits, and each throws
// ConnectionLost if the peer has gone.
#pragma once

#include "transport/core/bytes.hpp"
#include "transport/core/connection.hpp"
#include "transport/core/socket.hpp"

namespace swell {

// Setup messages add up to far less than a socket's buffer, so a write is never partial.
template <Plain T>
void send_setup_message(const Socket& socket, const T& message) {
  if (socket->write(std::array{bytes_of(message)}) != sizeof message) {
    throw ConnectionLost("the connection was closed");
  }
}

template <Plain T>
struct SetupMessage {
  // Returns true once the first `length` bytes of the message have arrived.
  bool poll(const Socket& socket, size_t length = sizeof(T)) {
    const auto wanted = std::as_writable_bytes(std::span(&message, 1)).first(length);
    if (filled < length) filled += socket->read(wanted.subspan(filled));
    return filled >= length;
  }

  bool poll(int socket) { return poll(Socket::copy_of(socket)); }

  T message{};
  size_t filled = 0;
};

template <Plain T>
void send_setup_message(int socket, const T& message) {
  send_setup_message(Socket::copy_of(socket), message);
}

}  // namespace swell
