// A socket that gives a fuzzer's bytes, in reads whose lengths those bytes pick, and then ends.
#pragma once

#include <algorithm>

#include "transport/core/connection.hpp"
#include "transport/core/socket.hpp"

namespace swell::fuzz {

class ScriptedStream final : public SocketStream {
 public:
  explicit ScriptedStream(Bytes bytes) : rest_(bytes) {
    if (rest_.empty()) return;
    most_ = size_t{1} << (std::to_integer<size_t>(rest_[0]) % 16);
    rest_ = rest_.subspan(1);
  }

  size_t read(std::span<std::byte> room) override {
    if (rest_.empty()) throw ConnectionLost("the connection was closed");
    const size_t count = std::min({most_, room.size(), rest_.size()});
    copy_bytes(rest_.first(count), room);
    rest_ = rest_.subspan(count);
    return count;
  }

  size_t write(std::span<const Bytes> pieces) override { return pieces[0].size(); }
  int descriptor() const override { return 0; }
  void hang_up() override {}
  Duration unanswered() const override { return {}; }

 private:
  Bytes rest_;
  size_t most_ = 1;
};

inline Socket scripted(const uint8_t* data, size_t size) {
  return Socket(std::make_shared<ScriptedStream>(std::as_bytes(std::span(data, size))));
}

}  // namespace swell::fuzz
