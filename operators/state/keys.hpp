// Turns some columns of a row into what a table is looked up by, or a heap is ordered by.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/batch.hpp"

namespace swell {

// The bits of a value of fixed width, which are equal just when the values are.
uint64_t key_word(const Column& column, size_t row);

// Sets a hash for each row, which is the same on every node.
void hash_rows(std::span<const Column> columns, Selection rows, std::vector<uint64_t>& hashes);

// Appends bytes that compare as the value does. Null is below or above every value.
enum class Nulls { least, greatest };
void append_sort_key(const Column& column, size_t row, Nulls nulls, std::string& key);

}  // namespace swell
