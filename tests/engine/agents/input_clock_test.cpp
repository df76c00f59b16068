#include "engine/agents/input_clock.hpp"

#include "tests/catch.hpp"

namespace swell {
namespace {

TEST_CASE("time is that of the slowest active input, or else of the furthest idle one") {
  InputClock clock(2, {}, 0);
  clock.on_watermark(0, {10});
  CHECK(clock.now() == Watermark{min_time});
  clock.on_watermark(1, {5});
  CHECK(clock.now() == Watermark{5});
  clock.on_watermark(1, {6, true});
  CHECK(clock.now() == Watermark{10});
  clock.on_watermark(0, {11, true});
  CHECK(clock.now() == Watermark{11, true});
  clock.on_end(0, true);
  CHECK(clock.now() == Watermark{11, true});
  clock.on_watermark(1, {8, true});
  CHECK(clock.now() == Watermark{13, true});
  clock.on_end(1, true);
  CHECK(clock.now() == Watermark{max_time});
}

TEST_CASE("two paths from the same sources are idle only together, and the slower counts") {
  InputClock clock(2, {{0, 0}}, 0);
  clock.on_watermark(0, {5});
  clock.on_watermark(1, {9, true});
  CHECK(clock.now() == Watermark{5});
  clock.on_watermark(0, {7, true});
  CHECK(clock.now() == Watermark{7, true});
}

TEST_CASE("an input that is cut short holds time still, but keeps no other waiting") {
  InputClock clock(2, {.may_pause = true}, 100);
  clock.on_watermark(0, {5});
  clock.on_watermark(1, {6});
  clock.on_bytes(1, 100);
  CHECK_FALSE(clock.is_far_ahead(1));
  clock.on_bytes(1, 1);
  CHECK(clock.is_far_ahead(1));
  clock.on_end(0, false);
  CHECK_FALSE(clock.is_far_ahead(1));
  clock.on_end(1, true);
  CHECK(clock.now() == Watermark{5});
}

}  // namespace
}  // namespace swell
