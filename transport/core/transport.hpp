// A way to carry links. Each link starts as an authenticated stream of bytes, over which a
// transport may exchange its own addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "transport/core/connection.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/core/link_options.hpp"
#include "transport/core/socket.hpp"

namespace swell {

// The transport cannot be used here. The message says why, and what to do about it.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct TransportOptions {
  std::string name = "auto";
  std::string provider = "tcp";    // Only libfabric reads it.
  std::string host = "127.0.0.1";  // The node's numeric IP address. Links use no other.
  LinkOptions link = {};
  size_t descriptors_needed = 0;  // What the node needs, at one a link. `auto` spares them.
};

enum class LinkEnd { sender, receiver };

// One end of a link that is being set up. Nothing here waits, so a node can open many at once.
class Opening {
 public:
  virtual ~Opening() = default;

  // Null until the link is ready; call it again soon. Throws ConnectionLost or Unavailable.
  virtual std::unique_ptr<Connection> poll() = 0;
};

// A transport must outlive its openings and connections.
class Transport {
 public:
  virtual ~Transport() = default;

  // Senders that name the same `stream` must all be open before any sends, and must then be given
  // the same frames by one thread, so that the transport may write those once. Throws Unavailable.
  virtual std::unique_ptr<Opening> open(Socket socket, LinkEnd end,
                                        std::optional<uint32_t> stream) = 0;

  // False if its connections have no descriptor to block on, and so must be polled.
  virtual bool can_block() const = 0;
  // A few words on what is in use.
  virtual std::string describe() const = 0;
};

}  // namespace swell
