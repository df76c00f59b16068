// Network interfaces, and socket addresses as the C libraries want them.
#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>

namespace swell {

struct SocketAddress {
  // `host` is a numeric IP address. Throws Unavailable.
  static SocketAddress of(const std::string& host);
  // Where a socket is bound.
  static SocketAddress of(int socket);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  socklen_t length() const;
  std::string host() const;

  sockaddr_storage storage = {};
};

// The name of the interface that carries `host`. Throws Unavailable.
std::string interface_of(const std::string& host);

}  // namespace swell
