#include "transport/posted/staging.hpp"

#include <utility>

#include "transport/core/invariant.hpp"

namespace swell {
namespace {

constexpr size_t worth_a_piece_bytes = 4096;

}  // namespace

bool stage_frame(const Frame& frame, std::span<std::byte> buffer, size_t max_pieces,
                 std::vector<Bytes>& message) {
  ensure(frame.wire_bytes() <= buffer.size(), "a frame fits its registered buffer");
  message.clear();
  size_t left = frame.wire_bytes();
  bool copying = false;
  bool any_stayed = false;
  const auto add = [&](Bytes part) {
    if (part.empty()) return;
    left -= part.size();
    // Whatever follows needs one more piece, at the least.
    if (part.size() >= worth_a_piece_bytes && message.size() + (left > 0 ? 2 : 1) <= max_pieces) {
      message.push_back(part);
      copying = false;
      any_stayed = true;
      return;
    }
    if (!std::exchange(copying, true)) message.emplace_back(buffer.first(0));
    message.back() = {message.back().data(), message.back().size() + part.size()};
    buffer = copy_bytes(part, buffer);
  };
  add(bytes_of(frame.header));
  add(frame.body);
  for (const Bytes piece : frame.pieces) add(piece);
  return any_stayed;
}

}  // namespace swell
