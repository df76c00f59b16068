// Copies the selected rows of a column so that they lie side by side.
#pragma once

#include <cstddef>
#include <cstdint>

#include "data/arena.hpp"
#include "data/batch.hpp"

namespace swell {

// The length of the selected values, end to end.
inline size_t value_bytes(const Column& column, Selection rows) {
  if (column.layout != Layout::text) return width_of(column.layout) * rows.count;
  if (!rows.list) return column.offsets[rows.first + rows.count] - column.offsets[rows.first];
  size_t bytes = 0;
  for (size_t i = 0; i < rows.count; ++i) bytes += column.text(rows.list[i]).size();
  return bytes;
}

// Each writes to memory of exactly the right size. `offsets` is written for text only.
void gather_validity(const Column& column, Selection rows, uint8_t* validity);
void gather_values(const Column& column, Selection rows, std::byte* values, uint32_t* offsets);

// A column whose row i is row `rows[i]` of `column`. It may view the buffers of `column`. A list of
// rows may repeat them.
Column gather(const Column& column, Selection rows, Arena& arena);

}  // namespace swell
