// A connected stream of bytes: plain, encrypted or simulated. No call waits.
#pragma once

#include <memory>
#include <span>

#include "transport/core/bytes.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/core/instant.hpp"

namespace swell {

class SocketStream {
 public:
  virtual ~SocketStream() = default;

  // One thread at a time may call read(), write() and has_unread(). read() and write() return 0
  // instead of blocking, and throw ConnectionLost. The bytes that a write did not take must start
  // the next write.
  virtual size_t read(std::span<std::byte> room) = 0;
  virtual size_t write(std::span<const Bytes> pieces) = 0;
  // True if a read may give more though the descriptor is not readable.
  virtual bool has_unread() const { return false; }

  // Any thread may call the rest.
  virtual int descriptor() const = 0;
  // Ends both directions. The descriptor stays open.
  virtual void hang_up() = 0;
  // How long the other host has left retransmissions or probes unanswered; zero if it answers.
  virtual Duration unanswered() const = 0;
};

// Copies share one stream, which closes with the last of them.
class Socket {
 public:
  Socket() = default;
  Socket(Descriptor plain);
  explicit Socket(std::shared_ptr<SocketStream> stream) : stream_(std::move(stream)) {}

  // A plain socket on a duplicate of `descriptor`, which the caller still owns.
  static Socket copy_of(int descriptor);

  explicit operator bool() const { return stream_ != nullptr; }
  SocketStream* operator->() const { return stream_.get(); }
  // Duplicates the descriptor. The socket must be plain: neither TLS nor simulated.
  operator Descriptor() const;

 private:
  std::shared_ptr<SocketStream> stream_;
};

}  // namespace swell
