// The interface of a transport module: messages between buffers that were posted beforehand, in
// registered memory. libfabric and UCX both work this way, and PostedConnection adapts either to a
// Connection.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "transport/core/bytes.hpp"
#include "transport/core/transport.hpp"
#include "transport/core/wake_set.hpp"

namespace swell {

inline constexpr size_t max_address_bytes = 256;

// Through sockets each message costs several system calls, and a buffer's unused pages cost
// nothing.
constexpr size_t message_bytes_for(size_t frame_bytes, bool uses_sockets) {
  return std::max(frame_bytes, uses_sockets ? std::min(4 * frame_bytes, size_t{256} << 10) : 0);
}

// Names a buffer, and the one operation that may be under way on it.
using SlotId = uint32_t;

struct Completion {
  SlotId slot;
  size_t length;  // The bytes of a message that was received.
};

struct EndpointOptions {
  LinkEnd end;  // The receiver listens, and the sender calls.
  // The memory to register. Every buffer lies in it, and it outlives the endpoint.
  std::span<std::byte> memory;
  size_t receives;  // The most receives that are posted at once.
  size_t sends;     // The most sends. Slots are numbered below `receives + sends`.
  // A secret that only the peer is told. A caller or a message without it is not accepted.
  uint64_t token;
};

// No call waits, and only one thread at a time makes them. Any may throw ConnectionLost.
class Endpoint {
 public:
  virtual ~Endpoint() = default;

  virtual ByteWriter address() = 0;
  // Call it once, with the address and token that the peer offered.
  virtual void connect(Bytes peer_address, uint64_t peer_token) = 0;
  // Drives the set-up, and returns true once buffers may be posted. Do not call it after that: it
  // could mistake a posted buffer's completion for its own.
  virtual bool established() = 0;

  // Both give false if the library is busy: poll, and try again. The n-th message that is sent
  // goes into the n-th buffer that is posted, though it may not be the n-th to complete.
  virtual bool try_receive(std::span<std::byte> buffer, SlotId slot) = 0;
  virtual bool try_send(std::span<const Bytes> message, SlotId slot) = 0;
  // A message of one piece lies in the registered memory. This is more than 1 only where the
  // library needs no registration, and the pieces of a longer message may then lie anywhere.
  virtual size_t max_pieces() const { return 1; }
  // Makes progress, and appends what has completed.
  virtual void poll(std::vector<Completion>& completed) = 0;

  // Call before sleeping. `expecting` says that the caller waits for a completion. Returns false if
  // the endpoint must be polled first.
  virtual bool arm(WakeSet& wakes, bool expecting) = 0;
};

// A library, set up for one node. It must outlive its endpoints.
class Network {
 public:
  virtual ~Network() = default;

  // Throws Unavailable.
  virtual std::unique_ptr<Endpoint> make_endpoint(const EndpointOptions& options) = 0;
  virtual bool can_block() const = 0;
  // True if messages go through the kernel's sockets, and their memory is not pinned.
  virtual bool uses_sockets() const { return false; }
  virtual std::string describe() const = 0;
};

// The one symbol that a module exports is `swell_module`, of this type.
struct Module {
  const char* version;  // Swell's version, which must match the program's.
  // Does the slow part of starting. It may open devices, which a forked process must not use.
  void (*warm_up)();
  std::vector<std::string> (*providers)();
  // Throws Unavailable.
  std::unique_ptr<Network> (*open)(const TransportOptions& options);
};

// The error for memory that could not be registered.
Unavailable registration_failed(size_t bytes, const std::string& reason);

}  // namespace swell
