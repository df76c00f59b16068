// Masks, which hold a 0 or a 1 for each row, and the selections that they make.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "data/batch.hpp"
#include "expr/evaluate/vector.hpp"

namespace swell::expr {

using Mask = std::span<const uint8_t>;

// The rows that have a value, and those whose value is `truth`. The result may view the vector.
Mask where_valid(const Vector& vector, size_t rows, Workspace& work);
Mask where_equal(const Vector& vector, bool truth, size_t rows, Workspace& work);

// Clears in `mask` the rows that are not in `other`, or those that are.
void intersect(std::span<uint8_t> mask, Mask other);
void subtract(std::span<uint8_t> mask, Mask other);

uint32_t count_set(Mask mask);

// Writes the rows whose place in `rows` is set in `mask`. `list` has room for `list_slack` more.
inline constexpr size_t list_slack = 8;
void list_set(Mask mask, Selection rows, uint32_t* list);

}  // namespace swell::expr
