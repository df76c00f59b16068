// A view of one column's buffers, in Apache Arrow's layout: values, validity bits and offsets.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#include "data/layout.hpp"

namespace swell {

constexpr size_t validity_bytes(size_t rows) { return (rows + 7) / 8; }

struct Column {
  Layout layout = Layout::none;
  // One value a row, or all the text end to end. A null row's value is readable but unspecified.
  const void* values = nullptr;
  // Bit i, least significant first, is set if row i has a value. Absent if every row has one.
  const uint8_t* validity = nullptr;
  // Text only: one more than the rows, starting at 0 and never falling.
  const uint32_t* offsets = nullptr;

  bool has_value(size_t row) const {
    return validity ? ((validity[row / 8] >> (row % 8)) & 1) != 0 : layout != Layout::none;
  }

  template <class T>
  const T* as() const {
    return static_cast<const T*>(values);
  }

  std::string_view text(size_t row) const {
    return {as<char>() + offsets[row], offsets[row + 1] - offsets[row]};
  }
};

// None of the columns is null in the row.
inline bool have_values(std::span<const Column> columns, size_t row) {
  return std::ranges::all_of(columns,
                             [row](const Column& column) { return column.has_value(row); });
}

// `T` is as for visit_layout().
template <class T>
T value_at(const Column& column, size_t row) {
  if constexpr (std::is_same_v<T, Text>) {
    return column.text(row);
  } else {
    T value;
    std::memcpy(&value, column.as<T>() + row, sizeof value);
    return value;
  }
}

}  // namespace swell
