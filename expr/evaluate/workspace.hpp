// Memory for the intermediate results of expressions. It stays bounded because rows are taken in
// chunks: the larger the expression, or the longer the text that it makes, the fewer rows in each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "data/arena.hpp"
#include "data/error.hpp"

namespace swell::expr {

class Workspace {
 public:
  // Not initialised. Lasts until the chunk ends.
  template <class T>
  T* allocate(size_t count) {
    return arena_.allocate<T>(count).data();
  }

  template <class T>
  T* filled(size_t count, T value) {
    T* values = allocate<T>(count);
    std::fill_n(values, count, value);
    return values;
  }

  Text copy(Text text) {
    charge(text.size());
    char* bytes = allocate<char>(text.size());
    return {bytes, text.copy(bytes, text.size())};
  }

  // Memory from elsewhere, which then lasts until the chunk ends.
  void keep(Lease lease) { arena_.keep(std::move(lease)); }

  // Counts text that is about to be made. It may throw, so that the chunk is tried with fewer rows.
  void charge(size_t bytes) {
    text_bytes_ += bytes;
    if (chunk_rows_ > 1 && text_bytes_ > chunk_text_bytes) throw Crowded();
    if (text_bytes_ > row_text_bytes) {
      throw RowError("computing one row takes more than the limit of 1 GiB of text");
    }
  }

  // Frees what has been allocated, for a caller that does not work in chunks.
  void clear() {
    arena_.clear();
    text_bytes_ = 0;
  }

  // Calls `work(from, count)` on ranges that cover `rows`, in order. `values_per_row` is about how
  // many intermediate values a row needs.
  void in_chunks(uint32_t rows, size_t values_per_row, auto work) {
    size_t most = std::max<size_t>(chunk_values / values_per_row, 1);
    for (uint32_t from = 0; from < rows;) {
      chunk_rows_ = static_cast<uint32_t>(std::min<size_t>(most, rows - from));
      text_bytes_ = 0;
      try {
        work(from, chunk_rows_);
        from += chunk_rows_;
      } catch (const Crowded&) {
        most = chunk_rows_ / 2;
      } catch (...) {
        arena_.clear();
        throw;
      }
      arena_.clear();
    }
  }

 private:
  struct Crowded {};

  static constexpr size_t chunk_values = size_t{1} << 18;
  static constexpr size_t chunk_text_bytes = size_t{16} << 20;
  static constexpr size_t row_text_bytes = size_t{1} << 30;

  Arena arena_;
  uint32_t chunk_rows_ = 1;
  size_t text_bytes_ = 0;
};

}  // namespace swell::expr
