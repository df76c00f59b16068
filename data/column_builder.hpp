// Makes a column from a function of its rows.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <stdexcept>

#include "data/arena.hpp"

namespace swell {

// The bits of a value of 8 bytes or fewer.
inline int64_t word_at(const Column& column, size_t row) {
  return column.layout == Layout::byte ? int64_t{column.as<uint8_t>()[row] != 0}
                                       : value_at<int64_t>(column, row);
}

// `value_of(row)` gives a std::optional<T>. For text it is called twice.
template <class T>
Column build_column(Layout layout, size_t rows, Arena& arena, auto value_of) {
  if (layout == Layout::none) return {};
  Column column{layout};
  uint8_t* validity = nullptr;
  const auto set_null = [&](size_t row) {
    if (!validity) {
      column.validity = validity = arena.allocate<uint8_t>(validity_bytes(rows)).data();
      std::fill_n(validity, validity_bytes(rows), 0xff);
    }
    validity[row / 8] &= static_cast<uint8_t>(~(1U << (row % 8)));
  };

  if constexpr (std::is_same_v<T, std::string_view>) {
    size_t bytes = 0;
    for (size_t row = 0; row < rows; ++row) bytes += value_of(row).value_or(T()).size();
    if (bytes > UINT32_MAX) throw std::length_error("a batch has more than 4 GiB of text");
    char* text = arena.allocate<char>(bytes).data();
    uint32_t* offsets = arena.allocate<uint32_t>(rows + 1).data();
    offsets[0] = 0;
    for (size_t row = 0; row < rows; ++row) {
      const std::optional<T> value = value_of(row);
      if (!value) set_null(row);
      offsets[row + 1] =
          offsets[row] +
          static_cast<uint32_t>(value ? value->copy(text + offsets[row], value->size()) : 0);
    }
    column.values = text;
    column.offsets = offsets;
  } else {
    T* values = arena.allocate<T>(rows).data();
    for (size_t row = 0; row < rows; ++row) {
      const std::optional<T> value = value_of(row);
      if (!value) set_null(row);
      values[row] = value.value_or(T());
    }
    column.values = values;
  }
  return column;
}

}  // namespace swell
