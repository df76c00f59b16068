// Turns some columns of a row into what a table is looked up by, or rows are ordered by.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/batch.hpp"
#include "data/items.hpp"

namespace swell {

// The bits of a value of 8 bytes or fewer, which are equal just when the values are.
uint64_t key_word(const Column& column, size_t row);

// Sets a hash for each row, which is the same on every node.
void hash_rows(std::span<const Column> columns, Selection rows, std::vector<uint64_t>& hashes);

struct SortKey {
  size_t column;
  DataType type;
  SortOrder order = {};
};

// Appends bytes that compare as the rows are to be ordered.
inline void append_sort_key(std::string& out, std::span<const SortKey> keys,
                            std::span<const Column> columns, size_t row) {
  for (const SortKey& key : keys)
    append_key(out, key.type, datum_at(columns[key.column], row), key.order);
}

}  // namespace swell
