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

  // One thread at a time calls these three. The first two give 0 if they would have to wait, and
  // throw ConnectionLost. What a write did not take must be at the front of the next.
  virtual size_t read(std::span<std::byte> room) = 0;
  virtual size_t write(std::span<const Bytes> pieces) = 0;
  // True if a read may give more though the descriptor is not readable.
  virtual bool has_unread() const { return false; }

  // Any thread may call the rest.
  virtual int descriptor() const = 0;
  // Ends both directions. The descriptor stays open.
  virtual void hang_up() = 0;
  // For how long the other host has been asked again and again, and has not answered.
  virtual Duration unanswered() const = 0;
};

// Copies share one stream, which closes with the last of them.
class Socket {
 public:
  Socket() = default;
  Socket(Descriptor plain);
  explicit Socket(std::shared_ptr<SocketStream> stream) : stream_(std::move(stream)) {}

  // A plain socket that its caller goes on owning.
  static Socket copy_of(int descriptor);

  explicit operator bool() const { return stream_ != nullptr; }
  SocketStream* operator->() const { return stream_.get(); }
  // Another descriptor for a plain socket.
  operator Descriptor() const;

 private:
  std::shared_ptr<SocketStream> stream_;
};

}  // namespace swell
