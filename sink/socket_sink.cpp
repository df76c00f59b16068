#include "sink/socket_sink.hpp"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <deque>

#include "sink/core/byte_sink.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// A server that closes with rows unread resets the connection. Not every one closes at all.
constexpr Duration time_to_hear_of_a_reset = std::chrono::seconds(1);
constexpr int longest_pause_ms = 2048;

// More than the buffers of both hosts hold, with Linux's defaults.
constexpr size_t retained_bytes = size_t{12} << 20;

// Nothing says which rows a server had read when its connection broke. So a sink that calls again
// sends its latest rows again.
class SocketSink final : public ByteSink {
 public:
  explicit SocketSink(SocketOptions options)
      : ByteSink(options.format), options_(std::move(options)) {
    if (options_.retry) retry_.emplace(*options_.retry, make_stop_event());
  }

  void open() override {
    for (const Instant deadline = Clock::now() + options_.patience; !socket_;) {
      try {
        connect();
      } catch (const std::system_error& error) {
        if (error.code() != std::errc::connection_refused || Clock::now() >= deadline) throw;
        wait(0, 50);
      }
    }
    if (retry_) retry_->note_answer();
  }

  Pending tend(Instant /*now*/) override {
    if (!retry_) return {};
    with_retries([this] { wait(0, 0); });
    if (!server_ended_) return {.descriptor = socket_.get()};
    // Only a reset can tell that the latest rows went to a server that had gone.
    return {unconfirmed() > 0 ? Clock::now() + std::chrono::milliseconds(100) : never};
  }

  void close() override {
    ByteSink::close();
    with_retries([this] { finish(); });
  }

 private:
  void connect() {
    socket_ = connect_to(options_.address, options_.patience);
    server_ended_ = false;
    const int on = 1;
    setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(socket_.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    send_all(header());
    for (const std::string& lines : retained_) send_all(lines);
  }

  void emit(std::string_view lines) override {
    with_retries([&] { send_all(lines); });
    if (!retry_) return;
    retained_size_ += retained_.emplace_back(lines).size();
    retain(retained_bytes);
  }

  // Keeps at least so many of the latest bytes.
  void retain(size_t bytes) {
    for (; !retained_.empty() && retained_size_ - retained_.front().size() >= bytes;
         retained_.pop_front())
      retained_size_ -= retained_.front().size();
  }

  void with_retries(const auto& step) {
    if (!retry_) return step();
    retry_->persist([&] {
      try {
        if (!socket_) connect();
        step();
      } catch (const std::runtime_error& error) {
        socket_ = {};
        throw ServerAway(error.what());
      }
    });
  }

  size_t unconfirmed() const {
    int bytes = 0;
    ioctl(socket_.get(), SIOCOUTQ, &bytes);
    return static_cast<size_t>(bytes);
  }

  // Waits until the server's host has every byte.
  void finish() {
    shutdown(socket_.get(), SHUT_WR);
    for (int pause = 1; unconfirmed() > 1;) {
      if (pause == longest_pause_ms / 2)
        log_warning("waiting for {} to read the last {} bytes", options_.address.text(),
                    unconfirmed());
      wait(0, std::exchange(pause, std::min(2 * pause, longest_pause_ms)));
    }
    const Instant deadline = Clock::now() + time_to_hear_of_a_reset;
    while (!server_ended_ && Clock::now() < deadline) wait(0, 50);
  }

  void send_all(std::string_view lines) {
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
    // A server that closes with no reset has read all that its host had confirmed.
    if (server_ended_) retain(unconfirmed());
  }

  [[noreturn]] void fail(int error) const {
    throw std::system_error(error, std::generic_category(),
                            "cannot write to " + options_.address.text());
  }

  SocketOptions options_;
  Descriptor socket_;
  bool server_ended_ = false;
  std::optional<Retry> retry_;
  std::deque<std::string> retained_;
  size_t retained_size_ = 0;
};

}  // namespace

std::unique_ptr<Sink> make_socket_sink(SocketOptions options) {
  return std::make_unique<SocketSink>(std::move(options));
}

}  // namespace swell
