// A row as one run of bytes, for state that gains and loses single rows. Two rows have the same
// bytes just when they have the same values. A column of Layout::none takes no bytes.
#pragma once

#include <span>
#include <string>

#include "data/arena.hpp"
#include "data/column.hpp"

namespace swell {

// Appends the first `layouts.size()` columns of the row.
void pack_row(std::string& out, std::span<const Layout> layouts, std::span<const Column> columns,
              size_t row);
std::string packed_nulls(std::span<const Layout> layouts);

// Sets one of `columns` for each layout. Each of `rows` points at a packed row, and is moved past
// it.
void unpack_rows(std::span<const Layout> layouts, std::span<const char*> rows,
                 std::span<Column> columns, Arena& arena);

// Stands for a packed row in an index. With 128 bits, two rows do not share one by chance.
struct Digest {
  Digest(Text row, uint64_t seed = 0);

  uint64_t low;
  uint64_t high;

  bool operator==(const Digest&) const = default;
  friend size_t hash_value(const Digest& digest) { return digest.low; }
};

// What a boost::unordered_flat_map takes, with a part of its next doubling counted ahead.
template <class Map>
size_t flat_map_bytes(const Map& map) {
  return std::max(map.bucket_count(), 2 * map.size()) * (sizeof(typename Map::value_type) + 1);
}

}  // namespace swell
