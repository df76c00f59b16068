#include "source/socket_source.hpp"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <map>

#include <fmt/format.h>

#include "source/core/connector_source.hpp"
#include "source/core/epoll_connector.hpp"
#include "source/core/unread_bytes.hpp"
#include "transport/core/interface.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// For the unfinished rows of all clients together.
constexpr size_t max_held_bytes = size_t{256} << 20;

class SocketConnector final : public EpollConnector {
 public:
  explicit SocketConnector(Address address) : address_(std::move(address)) {}

  std::string name() const override { return address_.text(); }
  void discover() override {}

  uint64_t unread_bytes() const override {
    uint64_t bytes = 0;
    for (const auto& [descriptor, client] : clients_) bytes += bytes_waiting_in(descriptor);
    return bytes;
  }

  std::vector<Split> splits() const override {
    std::vector<Split> splits;
    splits.reserve(clients_.size());
    for (const auto& [descriptor, client] : clients_) splits.push_back(client.split);
    return splits;
  }

 private:
  struct Client {
    Descriptor socket;
    Split split;
    std::unique_ptr<SplitConsumer> consumer;
  };

  void start() override {
    listener_ = listen_at(address_);
    fcntl(listener_.get(), F_SETFL, O_NONBLOCK);
    watch(listener_.get());
  }

  void gather(std::span<const int> ready) override {
    for (const int descriptor : ready) {
      if (descriptor != listener_.get()) {
        read_from(descriptor, chunk_.size());
      } else if (clients_.size() < descriptor_limit() / 2) {
        accept_one();
      } else {
        log_warning("{} has {} clients, so more must wait; raise `ulimit -n`", name(),
                    clients_.size());
        unwatch(descriptor);
      }
    }
  }

  // Clients that the kernel has accepted and the source has not may have sent rows too.
  void finish() override {
    for (int callers = 0; callers <= SOMAXCONN && (!clients_.empty() || accept_one());) {
      const int descriptor = clients_.begin()->first;
      const size_t bytes = drain(descriptor);
      if (auto open = clients_.extract(descriptor)) {
        if (bytes > 0) {
          log_warning("{} was still sending to {}; what follows its first {} bytes is left unread",
                      open.mapped().split.name, name(), open.mapped().split.position);
        }
        open.mapped().consumer->cut("the query was stopped in the middle of this row");
      }
      if (clients_.empty()) ++callers;
    }
    listener_ = {};
  }

  // A client that was held back may have written all its rows and closed, with most of them still
  // in its host's buffer. It looks like any other until those have come, so each is read for as
  // long as it sends fast, up to more than such a buffer holds. Gives the bytes that were read.
  size_t drain(int descriptor) {
    constexpr size_t most_buffered = size_t{8} << 20;
    constexpr size_t backlog_bytes = size_t{16} << 10;
    constexpr auto patience = std::chrono::milliseconds(250);
    // One more than is there, which shows whether the client has finished its last row.
    const size_t most =
        bytes_waiting_in(descriptor) + 1 + (drained_ < max_held_bytes ? most_buffered : 0);
    size_t bytes = 0;
    for (Instant deadline; bytes < most && clients_.contains(descriptor);) {
      const size_t count = read_from(descriptor, std::min(most - bytes, chunk_.size()));
      if (bytes / backlog_bytes != (bytes + count) / backlog_bytes)
        deadline = Clock::now() + patience;
      bytes += count;
      if (count > 0) continue;
      const auto left =
          std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
      pollfd readable{descriptor, POLLIN, 0};
      if (left <= 0 || !clients_.contains(descriptor)) break;
      ::poll(&readable, 1, static_cast<int>(left));
    }
    drained_ += bytes;
    return bytes;
  }

  bool accept_one() {
    SocketAddress peer;
    socklen_t length = sizeof peer.storage;
    Descriptor socket(accept4(listener_.get(), reinterpret_cast<sockaddr*>(&peer.storage), &length,
                              SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket && (errno == EMFILE || errno == ENFILE)) {
      if (clients_.empty())
        throw std::system_error(errno, std::generic_category(), "cannot accept a client");
      unwatch(listener_.get());
    }
    if (!socket) return false;
    const int descriptor = socket.get();
    const int on = 1;
    setsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    watch(descriptor);
    const Split split{fmt::format("client {} from {}", ++clients_so_far_, peer.host())};
    clients_.emplace(descriptor, Client{std::move(socket), split, begin_split(split)});
    return true;
  }

  size_t read_from(int descriptor, size_t most) {
    Client& client = clients_.at(descriptor);
    SplitConsumer& consumer = *client.consumer;
    const ssize_t count = recv(descriptor, chunk_.data(), most, 0);
    if (count < 0 && errno == EAGAIN) return 0;
    held_ -= consumer.held();
    if (count > 0) {
      client.split.position += static_cast<uint64_t>(count);
      consumer.add({chunk_.data(), static_cast<size_t>(count)});
      if (held_ + consumer.held() > max_held_bytes) {
        consumer.cut(fmt::format("the clients' unfinished rows are past the limit of {} MiB",
                                 max_held_bytes >> 20));
      }
      held_ += consumer.held();
      return static_cast<size_t>(count);
    }
    count == 0 ? consumer.end() : consumer.cut("the connection broke in the middle of this row");
    unwatch(descriptor);
    clients_.erase(descriptor);
    watch(listener_.get());
    return 0;
  }

  Address address_;
  Descriptor listener_;
  std::map<int, Client> clients_;
  uint64_t clients_so_far_ = 0;
  size_t held_ = 0;
  size_t drained_ = 0;  // Since the stop.
  std::array<char, 65536> chunk_{};
};

}  // namespace

std::unique_ptr<Scanner> make_socket_source(Address address, ReadOptions options) {
  return make_connector_source(std::make_unique<SocketConnector>(std::move(address)),
                               std::move(options));
}

}  // namespace swell
