#include "transport/mesh/tunnels.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

namespace swell {

class Tunnels::End final : public SocketStream {
 public:
  End(ControlPlane& control_plane, const ConnectionId& link, uint32_t neighbour)
      : control_plane_(control_plane), link_(link), neighbour_(neighbour) {}

  void arrive(Bytes bytes) {
    const std::scoped_lock lock(mutex_);
    unread_.insert(unread_.end(), bytes.begin(), bytes.end());
  }

  size_t read(std::span<std::byte> room) override {
    const std::scoped_lock lock(mutex_);
    const auto count = std::min(std::ssize(room), std::ssize(unread_));
    std::copy_n(unread_.begin(), count, room.begin());
    unread_.erase(unread_.begin(), unread_.begin() + count);
    return static_cast<size_t>(count);
  }

  size_t write(std::span<const Bytes> pieces) override {
    ByteWriter message;
    message.put(link_);
    for (const Bytes piece : pieces) message.put_bytes(piece);
    control_plane_.tell(neighbour_, message.bytes());
    return message.bytes().size() - sizeof link_;
  }

  int descriptor() const override { return -1; }
  void hang_up() override {}
  Duration unanswered() const override { return {}; }

 private:
  ControlPlane& control_plane_;
  ConnectionId link_;
  uint32_t neighbour_;
  std::mutex mutex_;  // An open link reads on its own thread.
  std::vector<std::byte> unread_;
};

std::shared_ptr<Tunnels::End>& Tunnels::find(const ConnectionId& link) {
  std::shared_ptr<End>& end = ends_[link];
  if (!end)
    end = std::make_shared<End>(control_plane_, link, link.from == self_ ? link.to : link.from);
  return end;
}

Socket Tunnels::end_of(const ConnectionId& link) { return Socket(find(link)); }

void Tunnels::on_told(uint32_t neighbour, Bytes message) {
  ByteReader in(message);
  const auto link = in.get<ConnectionId>();
  if (std::minmax(link.from, link.to) != std::minmax(self_, neighbour))
    throw Malformed("a message about a link between other nodes");
  find(link)->arrive(in.take(in.remaining()));
}

}  // namespace swell
