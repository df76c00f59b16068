#include "tests/sim/network.hpp"

#include <algorithm>

#include "transport/core/invariant.hpp"
#include "transport/tcp/slab.hpp"

namespace swell::sim {

class Network::End final : public Connection {
 public:
  End(Network& network, size_t descriptor, size_t frame_bytes)
      : network_(network), descriptor_(descriptor), slab_(frame_bytes) {}

  ~End() override { network_.pipes_[descriptor_ ^ 1].closed = true; }

  void send(Frame frame) override { queue_.push_back(std::move(frame)); }
  size_t unfinished() const override { return queue_.size(); }

  bool flush() override {
    Pipe& pipe = network_.pipes_[descriptor_ ^ 1];
    if (!queue_.empty()) check_open();
    bool moved = false;
    while (!queue_.empty() && pipe.unread.size() < network_.pipe_bytes_) {
      // Read only now, as a kernel would, so that a buffer that was reused too soon shows.
      const Bytes rest = flatten(queue_.front()).subspan(written_);
      const Bytes part =
          rest.first(cut(std::min(rest.size(), network_.pipe_bytes_ - pipe.unread.size())));
      pipe.unread.insert(pipe.unread.end(), part.begin(), part.end());
      network_.timeline_.in_order(pipe.last_arrival,
                                  [&pipe, size = part.size()] { pipe.arrived += size; });
      written_ += part.size();
      if (part.size() == rest.size()) {
        queue_.pop_front();
        written_ = 0;
      }
      moved = true;
    }
    return moved;
  }

  bool receive(std::vector<Frame>& frames) override {
    Pipe& pipe = network_.pipes_[descriptor_];
    if (pipe.unread.empty()) check_open();
    if (pipe.arrived == 0) return false;
    const std::span<std::byte> room = slab_.room();
    const size_t size = cut(std::min(pipe.arrived, room.size()));
    std::copy_n(pipe.unread.begin(), size, room.begin());
    pipe.unread.erase(pipe.unread.begin(), pipe.unread.begin() + static_cast<ptrdiff_t>(size));
    pipe.arrived -= size;
    slab_.fill(size, frames);
    return true;
  }

  bool arm(WakeSet& wakes, bool for_frames) override {
    if (for_frames) wakes.watch(static_cast<int>(descriptor_), POLLIN);
    if (!queue_.empty()) wakes.watch(static_cast<int>(descriptor_), POLLOUT);
    return true;
  }

 private:
  void check_open() const {
    if (network_.pipes_[descriptor_].closed) throw ConnectionLost("the connection was closed");
  }

  Bytes flatten(const Frame& frame) {
    flat_.clear();
    const auto add = [this](Bytes piece) { flat_.insert(flat_.end(), piece.begin(), piece.end()); };
    add(bytes_of(frame.header));
    add(frame.body);
    std::ranges::for_each(frame.pieces, add);
    ensure(flat_.size() == frame.wire_bytes(), "a frame is as long as its header says");
    return flat_;
  }

  size_t cut(size_t size) {
    Dice& dice = network_.timeline_.dice;
    return dice.one_in(4) ? dice.between(1, size) : size;
  }

  Network& network_;
  size_t descriptor_;
  Slab slab_;
  std::deque<Frame> queue_;
  size_t written_ = 0;
  std::vector<std::byte> flat_;
};

std::pair<std::unique_ptr<Connection>, std::unique_ptr<Connection>> Network::connect(
    size_t frame_bytes) {
  const size_t first = pipes_.size();
  pipes_.resize(first + 2);
  return {std::make_unique<End>(*this, first, frame_bytes),
          std::make_unique<End>(*this, first + 1, frame_bytes)};
}

bool Network::is_ready(const WakeSet& wakes) const {
  return std::ranges::any_of(wakes.descriptors, [this](const pollfd& watched) {
    const auto descriptor = static_cast<size_t>(watched.fd);
    if (pipes_[descriptor].closed && pipes_[descriptor].unread.empty()) return true;
    return watched.events == POLLIN ? pipes_[descriptor].arrived > 0
                                    : pipes_[descriptor ^ 1].unread.size() < pipe_bytes_;
  });
}

}  // namespace swell::sim
