// Turns rows of cells into batches of typed columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "data/arena.hpp"
#include "format/cell/cell.hpp"
#include "format/cell/wide_cell_reader.hpp"
#include "format/core/read_options.hpp"

namespace swell {

class BatchBuilder {
 public:
  BatchBuilder(std::span<const Field> fields, const ReadOptions& options);

  // Takes a notation for each field. Their conventions must outlive the builder.
  void set_notations(std::span<const Notation> notations);
  // The field's cells are still checked, but its column is not built.
  void leave_out(size_t field) { drafts_[field].kept = false; }

  bool empty() const { return rows_ == 0; }
  bool full() const;

  // Takes a cell for each field. Throws BadRow, having added nothing.
  void add(std::span<const Cell> cells);
  Batch finish();

 private:
  // Every write goes to the place of its row, so a row that fails is simply written over.
  struct Draft {
    Field field;
    Strictness strictness;
    bool kept = true;
    Notation notation = {};
    std::vector<uint8_t> present = {};
    std::vector<int64_t> values = {};    // For a word or less.
    std::vector<uint32_t> offsets = {};  // For the rest, whose bytes are in `text`.
    std::string text = {};               // Room, in use up to offsets[rows_].
    std::unique_ptr<WideCellReader> wide = {};
  };

  static bool take(const Cell& cell, const Draft& draft, int64_t& value);
  size_t add_wide(const Cell& cell, Draft& draft) const;
  void put_text(Draft& draft, std::string_view text) const;
  Column finish(Draft& draft);
  const uint8_t* pack_validity(const Draft& draft);
  template <class To, class Values>
  const To* store(const Values& values, size_t count);

  std::vector<Draft> drafts_;
  size_t row_bytes_;  // What a row takes besides its text.
  uint32_t max_rows_;
  uint32_t rows_ = 0;
  size_t bytes_ = 0;
  Arena arena_;
};

}  // namespace swell
