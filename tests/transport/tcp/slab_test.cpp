#include "transport/tcp/slab.hpp"

#include <algorithm>
#include <random>

#include "tests/catch.hpp"

namespace swell {
namespace {

TEST_CASE("frames come out whole however the bytes are cut, and stay so while they are held") {
  constexpr size_t frame_bytes = 64 << 10;
  const unsigned seed = GENERATE(range(0U, 20U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  ByteWriter stream;
  constexpr size_t count = 200;
  for (size_t i = 0; i < count; ++i) {
    const size_t length = i % 3 == 0 ? body_capacity(frame_bytes) : random() % 100 * 8;
    stream.put(FrameHeader{.length = static_cast<uint32_t>(length), .sequence = i});
    stream.put_bytes(std::vector(length, static_cast<std::byte>(i)));
  }

  Slab slab(frame_bytes);
  std::vector<Frame> frames;
  for (Bytes rest = stream.bytes(); !rest.empty();) {
    const auto room = slab.room();
    const size_t most = random() % 2 == 0 ? 30 : 300'000;
    const size_t size = std::min({room.size(), rest.size(), 1 + random() % most});
    std::ranges::copy(rest.first(size), room.begin());
    slab.fill(size, frames);
    rest = rest.subspan(size);
  }

  REQUIRE(frames.size() == count);
  for (size_t i = 0; i < count; ++i) {
    REQUIRE(frames[i].header.sequence == i);
    REQUIRE(std::ranges::count(frames[i].body, static_cast<std::byte>(i)) ==
            frames[i].header.length);
  }
}

}  // namespace
}  // namespace swell
