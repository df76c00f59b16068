#include "data/keys.hpp"

#include <bit>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "data/column_builder.hpp"
#include "data/scramble.hpp"
#include "data/simd.hpp"

namespace swell {
namespace {

constexpr uint64_t sign_bit = uint64_t{1} << 63;

// The commonest key, in a loop that has no branch.
SWELL_SIMD void add_integers(const int64_t* values, size_t count, uint64_t* hashes) {
  for (size_t i = 0; i < count; ++i)
    hashes[i] = scramble(hashes[i] + static_cast<uint64_t>(values[i]));
}

uint64_t hash_value(const Column& column, size_t row) {
  if (!column.has_value(row)) return 0x6E756C6C;
  if (column.layout == Layout::text)
    return XXH3_64bits(column.text(row).data(), column.text(row).size());
  if (width_of(column.layout) <= sizeof(uint64_t)) return key_word(column, row);
  const __int128_t wide = column.layout == Layout::interval
                              ? value_at<Interval>(column, row).length()
                              : value_at<Int128>(column, row).value;
  return XXH3_64bits(&wide, sizeof wide);
}

}  // namespace

uint64_t key_word(const Column& column, size_t row) {
  const auto word = static_cast<uint64_t>(word_at(column, row));
  return column.layout == Layout::float64 && word == sign_bit ? 0 : word;
}

void hash_rows(std::span<const Column> columns, Selection rows, std::vector<uint64_t>& hashes) {
  hashes.assign(rows.count, 1);
  for (const Column& column : columns) {
    if (column.layout == Layout::int64 && !column.validity && !rows.list) {
      add_integers(column.as<int64_t>() + rows.first, rows.count, hashes.data());
      continue;
    }
    for (size_t i = 0; i < rows.count; ++i)
      hashes[i] = scramble(hashes[i] + hash_value(column, rows[i]));
  }
}

}  // namespace swell
