#include "transport/core/interface.hpp"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>

#include <array>
#include <cstring>
#include <memory>

#include "transport/core/transport.hpp"

namespace swell {
namespace {

std::string host_of(const sockaddr* address) {
  std::array<char, NI_MAXHOST> host{};
  getnameinfo(address, sizeof(sockaddr_in6), host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

}  // namespace

SocketAddress SocketAddress::of(const std::string& host) {
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST;
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) {
    throw Unavailable("'" + host + "' is not an IP address");
  }
  SocketAddress address;
  std::memcpy(&address.storage, found->ai_addr, found->ai_addrlen);
  freeaddrinfo(found);
  return address;
}

SocketAddress SocketAddress::of(int socket) {
  SocketAddress address;
  socklen_t length = sizeof address.storage;
  getsockname(socket, reinterpret_cast<sockaddr*>(&address.storage), &length);
  return address;
}

socklen_t SocketAddress::length() const {
  return storage.ss_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
}

std::string SocketAddress::host() const { return host_of(get()); }

std::string interface_of(const std::string& host) {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) throw Unavailable("cannot list the network interfaces");
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(list, freeifaddrs);
  for (const ifaddrs* each = list; each; each = each->ifa_next) {
    const sockaddr* address = each->ifa_addr;
    if (!address || (address->sa_family != AF_INET && address->sa_family != AF_INET6)) continue;
    // Loopback carries the whole of 127.0.0.0/8, though it lists only one address.
    if (host_of(address) == host ||
        ((each->ifa_flags & IFF_LOOPBACK) != 0 && host.starts_with("127."))) {
      return each->ifa_name;
    }
  }
  throw Unavailable("no interface has the address " + host +
                    "; give the node the address of the network that it is to use");
}

}  // namespace swell
