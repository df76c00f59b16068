#include "transport/core/socket.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>

#include "transport/core/connection.hpp"
#include "transport/core/invariant.hpp"

namespace swell {
namespace {

size_t moved(ssize_t result) {
  if (result >= 0) return static_cast<size_t>(result);
  if (errno == EAGAIN) return 0;
  throw ConnectionLost(std::generic_category().message(errno));
}

class PlainStream final : public SocketStream {
 public:
  explicit PlainStream(Descriptor socket) : socket_(std::move(socket)) {}

  size_t read(std::span<std::byte> room) override {
    const ssize_t result = recv(socket_.get(), room.data(), room.size(), MSG_DONTWAIT);
    if (result == 0) throw ConnectionLost("the connection was closed");
    return moved(result);
  }

  size_t write(std::span<const Bytes> pieces) override {
    std::array<iovec, 256> vectors;
    msghdr message{};
    message.msg_iov = vectors.data();
    for (const Bytes piece : pieces.first(std::min(pieces.size(), vectors.size()))) {
      vectors[message.msg_iovlen++] = {const_cast<std::byte*>(piece.data()), piece.size()};
    }
    return moved(sendmsg(socket_.get(), &message, MSG_DONTWAIT | MSG_NOSIGNAL));
  }

  int descriptor() const override { return socket_.get(); }
  void hang_up() override { shutdown(socket_.get(), SHUT_RDWR); }

  // A peer that has only stopped reading still answers TCP's zero-window probes, so it does not
  // count as silent.
  Duration unanswered() const override {
    tcp_info info{};
    socklen_t length = sizeof info;
    getsockopt(socket_.get(), IPPROTO_TCP, TCP_INFO, &info, &length);
    if (info.tcpi_retransmits == 0 && info.tcpi_probes < 2) return {};
    return std::chrono::milliseconds(info.tcpi_last_ack_recv);
  }

 private:
  Descriptor socket_;
};

}  // namespace

Socket::Socket(Descriptor plain) : stream_(std::make_shared<PlainStream>(std::move(plain))) {}

Socket Socket::copy_of(int descriptor) { return Descriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)); }

Socket::operator Descriptor() const {
  ensure(dynamic_cast<PlainStream*>(stream_.get()) != nullptr, "only a plain socket is used bare");
  return Descriptor(fcntl(stream_->descriptor(), F_DUPFD_CLOEXEC, 0));
}

}  // namespace swell
