#include "data/gather.hpp"

#include <algorithm>

#include "data/simd.hpp"

namespace swell {
namespace {

// An integer, a float or a time.
struct [[gnu::may_alias]] Word {
  uint64_t bits;
};

// A wide decimal or an interval.
struct [[gnu::may_alias]] TwoWords {
  uint64_t low;
  uint64_t high;
};

template <class T>
SWELL_SIMD void gather_fixed(const T* __restrict from, Selection rows, T* __restrict to) {
  for (size_t i = 0; i < rows.count; ++i) to[i] = from[rows.list[i]];
}

// In vectors, the last of which overlaps the one before it. For text of a usual length, a call to
// memcpy costs more than the copy.
template <size_t Width>
[[gnu::always_inline]] inline void copy_in_vectors(const std::byte* from, size_t length,
                                                   std::byte* to) {
  using Vector [[gnu::vector_size(Width), gnu::aligned(1), gnu::may_alias]] = char;
  const auto copy_at = [=](size_t at) {
    *reinterpret_cast<Vector*>(to + at) = *reinterpret_cast<const Vector*>(from + at);
  };
  for (size_t at = 0; at + Width < length; at += Width) copy_at(at);
  copy_at(length - Width);
}

SWELL_SIMD void gather_listed_text(const Column& column, Selection rows, std::byte* __restrict to,
                                   uint32_t* __restrict offsets) {
  constexpr uint32_t long_text = 512;
  uint32_t end = offsets[0] = 0;
  for (size_t i = 0; i < rows.count; ++i) {
    const uint32_t begin = column.offsets[rows.list[i]];
    const uint32_t length = column.offsets[rows.list[i] + 1] - begin;
    const std::byte* from = column.as<std::byte>() + begin;
    if (length < 8 || length > long_text) {
      std::copy_n(from, length, to + end);
    } else if (length < 32) {
      copy_in_vectors<8>(from, length, to + end);
    } else {
      copy_in_vectors<32>(from, length, to + end);
    }
    offsets[i + 1] = end += length;
  }
}

void gather_text(const Column& column, Selection rows, std::byte* to, uint32_t* offsets) {
  if (rows.list) return gather_listed_text(column, rows, to, offsets);
  const uint32_t* run = column.offsets + rows.first;
  const uint32_t base = run[0];
  for (size_t i = 0; i <= rows.count; ++i) offsets[i] = run[i] - base;
  std::copy_n(column.as<std::byte>() + base, offsets[rows.count], to);
}

}  // namespace

void gather_validity(const Column& column, Selection rows, uint8_t* validity) {
  std::fill_n(validity, validity_bytes(rows.count), 0);
  for (size_t i = 0; i < rows.count; ++i) {
    validity[i / 8] |= static_cast<uint8_t>(unsigned{column.has_value(rows[i])} << (i % 8));
  }
}

void gather_values(const Column& column, Selection rows, std::byte* values, uint32_t* offsets) {
  const size_t width = width_of(column.layout);
  const auto* from = column.as<std::byte>();
  if (column.layout == Layout::text) {
    gather_text(column, rows, values, offsets);
  } else if (!rows.list) {
    std::copy_n(from + rows.first * width, rows.count * width, values);
  } else if (width == 8) {
    gather_fixed(column.as<Word>(), rows, reinterpret_cast<Word*>(values));
  } else if (width == 16) {
    gather_fixed(column.as<TwoWords>(), rows, reinterpret_cast<TwoWords*>(values));
  } else if (width == 1) {
    gather_fixed(from, rows, values);
  }
}

Column gather(const Column& column, Selection rows, Arena& arena) {
  if (rows.is_prefix() || column.layout == Layout::none) return column;
  auto* validity =
      column.validity ? arena.allocate<uint8_t>(validity_bytes(rows.count)).data() : nullptr;
  auto* offsets =
      column.layout == Layout::text ? arena.allocate<uint32_t>(rows.count + 1).data() : nullptr;
  auto* values = arena.allocate<std::byte>(value_bytes(column, rows)).data();
  if (validity) gather_validity(column, rows, validity);
  gather_values(column, rows, values, offsets);
  return {column.layout, values, validity, offsets};
}

}  // namespace swell
