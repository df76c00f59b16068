// A small `batch` setting cuts batches into slices. A slice costs as much in a lane or a frame as a
// whole batch does, so slices travel joined where they can, and are cut again where they are used.
#pragma once

#include <algorithm>
#include <utility>

#include "data/batch.hpp"

namespace swell {

// Calls `visit` with each slice in turn, which lasts until the next call.
void for_each_slice(const Batch& batch, uint32_t most_rows, auto visit) {
  if (batch.size() <= most_rows) return visit(batch);
  Batch slice = batch;
  slice.weight = batch.weight * most_rows / batch.size();
  for (uint32_t from = 0; from < batch.size(); from += most_rows) {
    slice.rows = batch.rows.slice(from, std::min(most_rows, batch.size() - from));
    visit(std::as_const(slice));
  }
}

// Adds `next` to `joined`, if it is the next slice of the same batch.
inline bool try_join(Batch& joined, const Batch& next) {
  if (joined.size() == 0 || joined.columns.data() != next.columns.data() ||
      joined.columns.size() != next.columns.size() || !joined.rows.is_followed_by(next.rows))
    return false;
  joined.rows.count += next.size();
  joined.weight += next.weight;
  return true;
}

}  // namespace swell
