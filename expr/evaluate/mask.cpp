#include "expr/evaluate/mask.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "data/simd.hpp"

namespace swell::expr {
namespace {

static_assert(std::endian::native == std::endian::little);

using Eight = std::array<uint32_t, list_slack>;

// For each byte, the places of its set bits.
constexpr auto set_bits = [] {
  std::array<Eight, 256> table{};
  for (size_t byte = 0; byte < table.size(); ++byte) {
    for (uint32_t bit = 0, found = 0; bit < 8; ++bit) {
      if (((byte >> bit) & 1) != 0) table[byte][found++] = bit;
    }
  }
  return table;
}();

// Eight rows at a time and with no branch, so the cost does not depend on which rows are set.
SWELL_SIMD size_t list_run(Mask mask, uint32_t first, uint32_t* __restrict list) {
  size_t count = 0;
  uint32_t i = 0;
  for (; i + 8 <= mask.size(); i += 8) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, &mask[i], sizeof bytes);
    // The first product gathers the eight flags into its top byte, and the second sums them there.
    const Eight& places = set_bits[(bytes * 0x0102040810204080) >> 56];
#pragma GCC unroll 1  // Unrolled first, it would not be vectorised.
    for (size_t k = 0; k < 8; ++k) list[count + k] = first + i + places[k];
    count += (bytes * 0x0101010101010101) >> 56;
  }
  for (; i < mask.size(); ++i) {
    list[count] = first + i;
    count += mask[i];
  }
  return count;
}

}  // namespace

Mask where_valid(const Vector& vector, size_t rows, Workspace& work) {
  if (vector.valid && !vector.constant) return {vector.valid, rows};
  return {work.filled<uint8_t>(rows, vector.has_value(0)), rows};
}

Mask where_equal(const Vector& vector, bool truth, size_t rows, Workspace& work) {
  const auto* values = vector.as<uint8_t>();
  if (vector.constant) {
    return {work.filled<uint8_t>(rows, vector.has_value(0) && values[0] == truth), rows};
  }
  if (truth && !vector.valid) return {values, rows};
  const std::span mask(work.allocate<uint8_t>(rows), rows);
  for (size_t i = 0; i < rows; ++i) mask[i] = values[i] == uint8_t{truth};
  if (vector.valid) intersect(mask, {vector.valid, rows});
  return mask;
}

void intersect(std::span<uint8_t> mask, Mask other) {
  for (size_t i = 0; i < mask.size(); ++i) mask[i] &= other[i];
}

void subtract(std::span<uint8_t> mask, Mask other) {
  for (size_t i = 0; i < mask.size(); ++i) mask[i] &= uint8_t{other[i] == 0};
}

uint32_t count_set(Mask mask) {
  // Sums of bytes need no widening, so they vectorise best; this many cannot overflow one.
  constexpr size_t block = 240;
  uint32_t count = 0;
  while (!mask.empty()) {
    const size_t rows = std::min(mask.size(), block);
    uint8_t sum = 0;
    for (const uint8_t set : mask.first(rows)) sum = static_cast<uint8_t>(sum + set);
    count += sum;
    mask = mask.subspan(rows);
  }
  return count;
}

void list_set(Mask mask, Selection rows, uint32_t* list) {
  const size_t count = list_run(mask, rows.first, list);
  if (!rows.list) return;
  for (size_t i = 0; i < count; ++i) list[i] = rows.list[list[i]];
}

}  // namespace swell::expr
