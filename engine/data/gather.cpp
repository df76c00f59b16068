#include "engine/data/gather.hpp"

#include <algorithm>
#include <cstring>

namespace swell {
namespace {

template <size_t Width>
void gather_fixed(const std::byte* from, Selection rows, std::byte* to) {
  for (size_t i = 0; i < rows.count; ++i) {
    std::memcpy(to + i * Width, from + size_t{rows.list[i]} * Width, Width);
  }
}

void gather_text(const Column& column, Selection rows, std::byte* to, uint32_t* offsets) {
  const auto* from = column.as<std::byte>();
  if (!rows.list) {
    const uint32_t* run = column.offsets + rows.first;
    const uint32_t base = run[0];
    for (size_t i = 0; i <= rows.count; ++i) offsets[i] = run[i] - base;
    std::copy_n(from + base, offsets[rows.count], to);
    return;
  }
  uint32_t end = offsets[0] = 0;
  for (size_t i = 0; i < rows.count; ++i) {
    const uint32_t begin = column.offsets[rows.list[i]];
    const uint32_t length = column.offsets[rows.list[i] + 1] - begin;
    std::copy_n(from + begin, length, to + end);
    offsets[i + 1] = end += length;
  }
}

}  // namespace

size_t value_bytes(const Column& column, Selection rows) {
  if (!is_text(column.type)) return width_of(column.type) * rows.count;
  if (!rows.list) return column.offsets[rows.first + rows.count] - column.offsets[rows.first];
  size_t bytes = 0;
  for (size_t i = 0; i < rows.count; ++i) bytes += column.text(rows.list[i]).size();
  return bytes;
}

void gather_validity(const Column& column, Selection rows, uint8_t* validity) {
  std::fill_n(validity, validity_bytes(rows.count), 0);
  for (size_t i = 0; i < rows.count; ++i) {
    validity[i / 8] |= static_cast<uint8_t>(unsigned{column.has_value(rows[i])} << (i % 8));
  }
}

void gather_values(const Column& column, Selection rows, std::byte* values, uint32_t* offsets) {
  const size_t width = width_of(column.type);
  const auto* from = column.as<std::byte>();
  if (is_text(column.type)) {
    gather_text(column, rows, values, offsets);
  } else if (!rows.list) {
    std::copy_n(from + rows.first * width, rows.count * width, values);
  } else if (width == 8) {
    gather_fixed<8>(from, rows, values);
  } else if (width == 1) {
    gather_fixed<1>(from, rows, values);
  }
}

Column gather(const Column& column, Selection rows, Arena& arena) {
  if (rows.is_prefix() || column.type == Type::null) return column;
  auto* validity =
      column.validity ? arena.allocate<uint8_t>(validity_bytes(rows.count)).data() : nullptr;
  auto* offsets = is_text(column.type) ? arena.allocate<uint32_t>(rows.count + 1).data() : nullptr;
  auto* values = arena.allocate<std::byte>(value_bytes(column, rows)).data();
  if (validity) gather_validity(column, rows, validity);
  gather_values(column, rows, values, offsets);
  return {column.type, values, validity, offsets};
}

}  // namespace swell
