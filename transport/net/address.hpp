// Where a node listens.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "transport/core/descriptor.hpp"
#include "transport/core/instant.hpp"

namespace swell {

struct Address {
  std::string host;
  uint16_t port = 0;

  // "host:7400" or "[::1]:7400".
  static std::optional<Address> parse(std::string_view text);
  std::string text() const;
  // Decided from the host's text without a name look-up, so that every node agrees.
  bool is_loopback() const;

  bool operator==(const Address&) const = default;
};

// If the port number is 0, picks a free one and writes it back. Throws std::runtime_error.
Descriptor listen_at(Address& address);

// Waits up to `patience` for each of the host's addresses. Throws std::system_error, or
// std::runtime_error if there is no such host.
Descriptor connect_to(const Address& address, Duration patience);

}  // namespace swell
