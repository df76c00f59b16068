// Some rows of a stream, a column at a time. A batch is immutable and cheap to copy: copies share
// its buffers. Its lease may stand for a link's credit, so whatever keeps rows must copy them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "data/column.hpp"
#include "data/schema.hpp"
#include "transport/core/lease.hpp"

namespace swell {

// The rows of some columns that count, in rising order: a list of rows, or else a run.
struct Selection {
  const uint32_t* list = nullptr;
  uint32_t first = 0;  // The first row of the run; 0 with a list.
  uint32_t count = 0;

  static Selection all(uint32_t rows) { return {.count = rows}; }
  static Selection of(std::span<const uint32_t> rows) {
    return {.list = rows.data(), .count = static_cast<uint32_t>(rows.size())};
  }

  uint32_t operator[](size_t i) const { return list ? list[i] : first + static_cast<uint32_t>(i); }

  // True if these are rows 0 to count - 1, so that the columns can be used as they are.
  bool is_prefix() const { return !list && first == 0; }

  // True if `next` goes on where this ends, as the slices of one selection do.
  bool is_followed_by(const Selection& next) const {
    return list ? list + count == next.list : !next.list && first + count == next.first;
  }

  Selection slice(uint32_t from, uint32_t length) const {
    return list ? Selection{list + from, 0, length} : Selection{nullptr, first + from, length};
  }
};

// The numbers of some rows or groups, in any order.
using Ids = std::span<const uint32_t>;

struct Encoding;

struct Batch {
  std::span<const Column> columns;         // In the order of the stream's schema.
  Selection rows;                          // At most max_batch_rows.
  size_t weight = 0;                       // About how many bytes the lease keeps in use.
  Lease lease;                             // On the columns, their buffers and the selection.
  const Encoding* decoded_from = nullptr;  // Under the lease. See encoded_form().

  uint32_t size() const { return rows.count; }

  // The same rows, with only the first `count` columns: a stream's fields, without the hidden ones.
  Batch first_columns(size_t count) const { return {columns.first(count), rows, weight, lease}; }
  Batch slice(uint32_t from, uint32_t length) const {
    return {columns, rows.slice(from, length), weight, lease, decoded_from};
  }
};

}  // namespace swell
