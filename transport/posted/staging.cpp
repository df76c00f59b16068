#include "transport/posted/staging.hpp"

#include <algorithm>
#include <numeric>

#include <boost/container/small_vector.hpp>
#include <fmt/format.h>

#include "transport/core/invariant.hpp"

namespace swell {
namespace {

constexpr size_t worth_a_piece_bytes = 4096;

struct MessagePart {
  Bytes bytes;
  bool in_place = false;
};
using MessageParts = boost::container::small_vector<MessagePart, 64>;

// Parts that are neighbours in memory become one.
MessageParts parts_of(const std::deque<Frame>& queued, size_t frames) {
  MessageParts parts;
  const auto add = [&parts](Bytes part) {
    if (part.empty()) return;
    Bytes& last = parts.back().bytes;
    if (last.data() + last.size() != part.data()) return parts.push_back({part});
    last = {last.data(), last.size() + part.size()};
  };
  for (size_t i = 0; i < frames; ++i) parts.push_back({bytes_of(queued[i].header)});
  for (size_t i = 0; i < frames; ++i) {
    add(queued[i].body);
    std::ranges::for_each(queued[i].pieces, add);
  }
  return parts;
}

// Copied parts that follow each other make one piece.
size_t count_pieces(const MessageParts& parts) {
  size_t pieces = 0;
  for (size_t i = 0; i < parts.size(); ++i)
    pieces += i == 0 || parts[i].in_place || parts[i - 1].in_place ? 1U : 0U;
  return pieces;
}

// The largest parts stay where they are.
void choose_parts_in_place(MessageParts& parts, size_t max_pieces) {
  for (size_t chosen = 1; chosen < max_pieces; ++chosen) {
    const auto largest = std::ranges::max_element(
        parts, {}, [](const MessagePart& part) { return part.in_place ? 0 : part.bytes.size(); });
    if (largest->in_place || largest->bytes.size() < worth_a_piece_bytes) return;
    largest->in_place = true;
    if (count_pieces(parts) <= max_pieces) continue;
    largest->in_place = false;
    return;
  }
}

}  // namespace

Staged stage_frames(const std::deque<Frame>& queued, std::span<std::byte> buffer, size_t max_pieces,
                    std::vector<Bytes>& message) {
  Staged staged{};
  for (size_t bytes = 0; staged.frames < queued.size(); ++staged.frames) {
    bytes += queued[staged.frames].wire_bytes();
    if (bytes > buffer.size()) break;
  }
  ensure(staged.frames > 0, "a frame fits its registered buffer");
  MessageParts parts = parts_of(queued, staged.frames);
  choose_parts_in_place(parts, max_pieces);

  message.clear();
  for (bool copying = false; const auto& [bytes, in_place] : parts) {
    if (in_place) {
      message.push_back(bytes);
    } else {
      if (!copying) message.emplace_back(buffer.first(0));
      message.back() = {message.back().data(), message.back().size() + bytes.size()};
      buffer = copy_bytes(bytes, buffer);
    }
    copying = !in_place;
    staged.in_place |= in_place;
  }
  return staged;
}

void read_message(Bytes message, const Lease& lease, size_t frame_bytes,
                  std::vector<Frame>& frames) {
  const size_t first = frames.size();
  ByteReader in(message);
  for (size_t bodies = 0; frames.size() == first || bodies < in.remaining();) {
    const FrameHeader header = read_header(in.take(sizeof(FrameHeader)), frame_bytes);
    bodies += header.length;
    if (bodies > in.remaining())
      throw Malformed(
          fmt::format("a length of {} in a message of {} bytes", header.length, message.size()));
    frames.push_back({header, {}, {}, lease});
  }
  for (Frame& frame : std::span(frames).subspan(first)) frame.body = in.take(frame.header.length);
}

}  // namespace swell
