#include "operators/input/socket_feed.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <map>

#include <fmt/format.h>

#include "transport/core/interface.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// For the unfinished rows of all clients together.
constexpr size_t max_held_bytes = size_t{256} << 20;

class SocketFeed final : public Feed {
 public:
  explicit SocketFeed(Address address) : address_(std::move(address)) {}

  std::string name() const override { return address_.text(); }

 private:
  struct Client {
    Descriptor socket;
    Inflow inflow;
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

  // Those that the kernel has already let in may have sent rows too.
  void gather_last() override {
    for (int callers = 0; callers <= SOMAXCONN && (!clients_.empty() || accept_one());) {
      const int descriptor = clients_.begin()->first;
      int waiting = 0;
      ioctl(descriptor, FIONREAD, &waiting);
      // One more than is there, which shows whether the client has finished its last row.
      for (auto left = static_cast<size_t>(waiting) + 1; left > 0;) {
        const size_t count = read_from(descriptor, std::min(left, chunk_.size()));
        left = count == 0 ? 0 : left - count;
      }
      if (auto open = clients_.extract(descriptor))
        open.mapped().inflow.cut("the query was stopped in the middle of this row");
      if (clients_.empty()) ++callers;
    }
    listener_ = {};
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
    clients_.emplace(
        descriptor,
        Client{std::move(socket),
               {*this, {fmt::format("client {} from {}", ++clients_so_far_, peer.host())}}});
    return true;
  }

  size_t read_from(int descriptor, size_t most) {
    Inflow& inflow = clients_.at(descriptor).inflow;
    const ssize_t count = recv(descriptor, chunk_.data(), most, 0);
    if (count < 0 && errno == EAGAIN) return 0;
    held_ -= inflow.held();
    if (count > 0) {
      inflow.add({chunk_.data(), static_cast<size_t>(count)});
      if (held_ + inflow.held() > max_held_bytes) {
        inflow.cut(fmt::format("the clients' unfinished rows are past the limit of {} MiB",
                               max_held_bytes >> 20));
      }
      held_ += inflow.held();
      return static_cast<size_t>(count);
    }
    count == 0 ? inflow.end() : inflow.cut("the connection broke in the middle of this row");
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
  std::array<char, 65536> chunk_{};
};

}  // namespace

std::unique_ptr<Feed> make_socket_feed(Address address) {
  return std::make_unique<SocketFeed>(std::move(address));
}

}  // namespace swell
