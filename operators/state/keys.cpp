#include "operators/state/keys.hpp"

#include <bit>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "data/scramble.hpp"
#include "data/simd.hpp"
#include "data/column_builder.hpp"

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
  return key_word(column, row);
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

void append_sort_key(const Column& column, size_t row, Nulls nulls, std::string& key) {
  if (!column.has_value(row)) return key.push_back(nulls == Nulls::least ? 0 : 2);
  key.push_back(1);
  if (column.layout == Layout::text) {
    // Two zeros end it, so that a longer text is greater whatever follows.
    for (const char c : column.text(row)) {
      key.push_back(c);
      if (c == 0) key.push_back(1);
    }
    key.append(2, 0);
    return;
  }
  const uint64_t word = key_word(column, row);
  const uint64_t rising =
      column.layout == Layout::float64 && word >= sign_bit ? ~word : word ^ sign_bit;
  for (int shift = 56; shift >= 0; shift -= 8) key.push_back(static_cast<char>(rising >> shift));
}

}  // namespace swell
