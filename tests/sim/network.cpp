#include "tests/sim/network.hpp"

#include <algorithm>

#include "transport/tcp/tcp_transport.hpp"

namespace swell::sim {
namespace {

constexpr Duration first_retry = std::chrono::milliseconds(200);
// A handshake counts on a fresh socket taking its few bytes whole.
constexpr size_t handshake_bytes = 128;

}  // namespace

class Network::Stream final : public SocketStream {
 public:
  Stream(Network& network, size_t descriptor) : network_(network), descriptor_(descriptor) {}
  ~Stream() override { network_.hang_up(descriptor_); }

  size_t read(std::span<std::byte> room) override {
    Pipe& pipe = network_.pipes_[descriptor_];
    if (pipe.arrived == 0 && pipe.closed) throw ConnectionLost("the connection was closed");
    if (pipe.arrived == 0) return 0;
    const size_t size = cut(std::min(pipe.arrived, room.size()));
    std::copy_n(pipe.unread.begin(), size, room.begin());
    pipe.unread.erase(pipe.unread.begin(), pipe.unread.begin() + static_cast<ptrdiff_t>(size));
    pipe.arrived -= size;
    network_.notify(descriptor_ ^ 1);
    return size;
  }

  size_t write(std::span<const Bytes> pieces) override {
    Pipe& pipe = network_.pipes_[descriptor_ ^ 1];
    if (network_.pipes_[descriptor_].closed) throw ConnectionLost("the connection was closed");
    size_t offered = 0;
    for (const Bytes piece : pieces) offered += piece.size();
    const bool whole = pipe.written + offered <= handshake_bytes;
    if (!whole && pipe.unread.size() >= network_.pipe_bytes_) return 0;
    const size_t size =
        whole ? offered : cut(std::min(offered, network_.pipe_bytes_ - pipe.unread.size()));
    for (size_t left = size; const Bytes piece : pieces) {
      const Bytes part = piece.first(std::min(piece.size(), left));
      pipe.unread.insert(pipe.unread.end(), part.begin(), part.end());
      left -= part.size();
    }
    pipe.written += size;
    network_.send(descriptor_ ^ 1, size, false);
    return size;
  }

  int descriptor() const override { return static_cast<int>(descriptor_); }
  void hang_up() override { network_.hang_up(descriptor_); }

  Duration unanswered() const override {
    Instant since = network_.pipes_[descriptor_ ^ 1].held_since;
    for (const size_t end : {descriptor_, descriptor_ ^ 1}) {
      const auto found = network_.cut_off_.find(network_.pipes_[end].host);
      if (found != network_.cut_off_.end()) since = std::min(since, found->second);
    }
    return since == never ? Duration() : network_.timeline_.now() - since;
  }

 private:
  size_t cut(size_t size) {
    Dice& dice = network_.timeline_.dice;
    return dice.one_in(4) ? dice.between(1, size) : size;
  }

  Network& network_;
  size_t descriptor_;
};

std::pair<Socket, Socket> Network::sockets(size_t near_host, size_t far_host) {
  const size_t first = pipes_.size();
  pipes_.insert(pipes_.end(), {{near_host}, {far_host}});
  return {Socket(std::make_shared<Stream>(*this, first)),
          Socket(std::make_shared<Stream>(*this, first + 1))};
}

std::pair<std::unique_ptr<Connection>, std::unique_ptr<Connection>> Network::connect(
    size_t frame_bytes) {
  auto [near, far] = sockets(0, 0);
  return {make_tcp_connection(near, frame_bytes), make_tcp_connection(far, frame_bytes)};
}

void Network::send(size_t index, size_t bytes, bool close) {
  Pipe& pipe = pipes_[index];
  if (lose_one_in_ > 0 && timeline_.dice.one_in(lose_one_in_))
    pipe.last_arrival = std::max(pipe.last_arrival, timeline_.now() + first_retry);
  timeline_.in_order(pipe.last_arrival, [this, &pipe, index, bytes, close] {
    pipe.held += bytes;
    pipe.held_close |= close;
    if (pipe.held_since == never) try_to_deliver(index, first_retry);
  });
}

void Network::try_to_deliver(size_t index, Duration next_try) {
  Pipe& pipe = pipes_[index];
  if (pipe.reset || pipe.closed) return;
  if (!connects(pipe.host, pipes_[index ^ 1].host)) {
    pipe.held_since = std::min(pipe.held_since, timeline_.now());
    return timeline_.after(next_try,
                           [this, index, next_try] { try_to_deliver(index, 2 * next_try); });
  }
  pipe.arrived += std::exchange(pipe.held, 0);
  pipe.closed = pipe.held_close;
  pipe.held_since = never;
  notify(index);
}

void Network::hang_up(size_t descriptor) {
  pipes_[descriptor].closed = true;
  notify(descriptor);
  send(descriptor ^ 1, 0, true);
}

bool Network::reset_one() {
  std::vector<size_t> open;
  for (size_t first = 0; first < pipes_.size(); first += 2) {
    if (!pipes_[first].reset && !pipes_[first].closed && !pipes_[first + 1].closed)
      open.push_back(first);
  }
  if (open.empty()) return false;
  Dice& dice = timeline_.dice;
  const size_t first = open[dice.between(0, open.size() - 1)];
  for (const size_t index : {first, first + 1}) {
    Pipe& pipe = pipes_[index];
    pipe.reset = true;
    pipe.arrived = dice.between(0, pipe.arrived);
    timeline_.after(Duration(dice.between(0, dice.one_in(8) ? 500'000'000 : 100'000)),
                    [this, index] {
                      pipes_[index].closed = true;
                      notify(index);
                    });
  }
  return true;
}

void Network::close_all_of(size_t host) {
  for (size_t descriptor = 0; descriptor < pipes_.size(); ++descriptor) {
    if (pipes_[descriptor].host == host && !pipes_[descriptor].closed) hang_up(descriptor);
  }
}

void Network::on_change(int descriptor, std::weak_ptr<std::function<void()>> handler) {
  pipes_[descriptor].handler = std::move(handler);
  notify(descriptor);
}

void Network::notify(size_t descriptor) {
  if (pipes_[descriptor].handler.expired()) return;
  timeline_.after({}, [this, descriptor] {
    if (const auto handler = pipes_[descriptor].handler.lock()) (*handler)();
  });
}

bool Network::is_ready(const pollfd& watched) const {
  const Pipe& in = pipes_[watched.fd];
  return in.closed || ((watched.events & POLLIN) != 0 && in.arrived > 0) ||
         ((watched.events & POLLOUT) != 0 && pipes_[watched.fd ^ 1].unread.size() < pipe_bytes_);
}

bool Network::is_ready(const WakeSet& wakes) const {
  return std::ranges::any_of(wakes.descriptors,
                             [this](const pollfd& watched) { return is_ready(watched); });
}

}  // namespace swell::sim
