// How a column's values lie in memory. Code that only stores, moves, hashes or orders values goes
// by their layout, and so does not change when a type is added on a layout that exists.
//
// Every layout is Apache Arrow's, except `byte`: Arrow packs booleans into bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "data/interval.hpp"

namespace swell {

using Text = std::string_view;

// A 128-bit integer that needs only the 8-byte alignment of arenas and frames.
struct [[gnu::packed, gnu::aligned(8)]] Int128 {
  Int128() = default;
  constexpr Int128(__int128_t number) : value(number) {}
  constexpr operator __int128_t() const { return value; }

  __int128_t value;
};

enum class Layout : uint8_t {
  none,      // No buffers. Every row is null.
  byte,      // uint8_t, 0 or 1.
  int64,     // int64_t.
  float64,   // double, always finite.
  text,      // Bytes end to end, and a uint32_t offset for each row.
  int128,    // Int128.
  interval,  // Interval.
};

// Calls `visit` with a zero of the C++ type that holds one value of the layout. A null of
// Layout::none is given a byte, so that a vector of nulls has something to point to.
constexpr auto visit_layout(Layout layout, auto visit) {
  switch (layout) {
    case Layout::none:
    case Layout::byte:
      return visit(uint8_t{});
    case Layout::int64:
      return visit(int64_t{});
    case Layout::float64:
      return visit(double{});
    case Layout::text:
      return visit(Text());
    case Layout::int128:
      return visit(Int128{});
    case Layout::interval:
      return visit(Interval{});
  }
  __builtin_unreachable();
}

// The bytes of one value, or 0 if the layout has no fixed width.
constexpr size_t width_of(Layout layout) {
  if (layout == Layout::none || layout == Layout::text) return 0;
  return visit_layout(layout, [](auto zero) { return sizeof zero; });
}

}  // namespace swell
