#include "sink/socket_sink.hpp"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "sink/core/byte_sink.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// A server that closes with rows unread resets the connection. Not every one closes at all.
constexpr Duration time_to_hear_of_a_reset = std::chrono::seconds(1);
constexpr int longest_pause_ms = 2048;

// It does not connect again after a break, since nothing says which rows the server had read.
class SocketSink final : public ByteSink {
 public:
  explicit SocketSink(SocketOptions options)
      : ByteSink(options.format), options_(std::move(options)) {}

  void open() override {
    for (const Instant deadline = Clock::now() + options_.patience; !socket_;) {
      try {
        socket_ = connect_to(options_.address, options_.patience);
      } catch (const std::system_error& error) {
        if (error.code() != std::errc::connection_refused || Clock::now() >= deadline) throw;
        wait(0, 50);
      }
    }
    const int on = 1;
    setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(socket_.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    emit(header());
  }

  // Waits until the server's host has every byte.
  void close() override {
    ByteSink::close();
    shutdown(socket_.get(), SHUT_WR);
    for (int unconfirmed = 0, pause = 1;
         ioctl(socket_.get(), SIOCOUTQ, &unconfirmed) == 0 && unconfirmed > 1;) {
      if (pause == longest_pause_ms / 2)
        log_warning("waiting for {} to read the last {} bytes", options_.address.text(),
                    unconfirmed);
      wait(0, std::exchange(pause, std::min(2 * pause, longest_pause_ms)));
    }
    const Instant deadline = Clock::now() + time_to_hear_of_a_reset;
    while (!server_ended_ && Clock::now() < deadline) wait(0, 50);
  }

 private:
  void emit(std::string_view lines) override {
    while (!lines.empty()) {
      const ssize_t count =
          send(socket_.get(), lines.data(), lines.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count < 0 && errno != EAGAIN) fail(errno);
      if (count < 0) wait(POLLOUT, -1);
      if (count > 0) lines.remove_prefix(static_cast<size_t>(count));
    }
  }

  // Throws away whatever the server says, so that it is never stuck saying it.
  void wait(short events, int milliseconds) {
    pollfd watched{socket_.get(), static_cast<short>(events | (server_ended_ ? 0 : POLLIN)), 0};
    if (persist([&] { return poll(&watched, 1, milliseconds); }) < 0) fail(errno);
    if (!socket_) return;
    int error = 0;
    socklen_t length = sizeof error;
    getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &length);
    if (error != 0) fail(error);
    if ((watched.revents & POLLIN) == 0) return;
    std::array<char, 65536> ignored;
    const ssize_t count = recv(socket_.get(), ignored.data(), ignored.size(), MSG_DONTWAIT);
    if (count < 0 && errno != EAGAIN) fail(errno);
    server_ended_ = count == 0;
  }

  [[noreturn]] void fail(int error) const {
    throw std::system_error(error, std::generic_category(),
                            "cannot write to " + options_.address.text());
  }

  SocketOptions options_;
  Descriptor socket_;
  bool server_ended_ = false;
};

}  // namespace

std::unique_ptr<Sink> make_socket_sink(SocketOptions options) {
  return std::make_unique<SocketSink>(std::move(options));
}

}  // namespace swell
