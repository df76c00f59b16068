// Turns rows of cells into batches of typed columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "data/arena.hpp"
#include "format/cell/cell.hpp"
#include "format/cell/short_timestamp.hpp"
#include "format/cell/wide_cell_reader.hpp"
#include "format/core/read_options.hpp"

namespace swell {

class BatchBuilder {
 public:
  // The cells of a pruned field are still checked, but its column is not built.
  BatchBuilder(std::span<const Field> fields, const ReadOptions& options);

  // Takes a notation for each field. Their conventions must outlive the builder.
  void set_notations(std::span<const Notation> notations);

  // What the order of each column's times has shown so far, for a later run.
  std::string save_sequences() const;
  void load_sequences(const std::string& saved);

  bool empty() const { return rows_ == 0; }
  bool full() const;

  // Takes a cell for each field. Throws BadRow, having added nothing.
  void add(std::span<const Cell> cells);
  Batch finish();

 private:
  // The commonest cells of a column are read in the loop over a row, with no call.
  enum class Shortcut : uint8_t { none, text, number, timestamp, boolean, wide };

  // Every write goes to the place of its row, so a row that fails is simply written over.
  struct Draft {
    Field field;
    Strictness strictness;
    bool is_event_time = false;  // And is not listed.
    bool is_in_order = false;    // It is the event time, listed or not.
    Shortcut shortcut = Shortcut::none;
    ShortTimestamps timestamps = {};
    Notation notation = {};
    TimeSequence sequence{};
    std::vector<uint8_t> present = {};
    std::vector<int64_t> values = {};    // For a word or less.
    std::vector<uint32_t> offsets = {};  // For the rest, whose bytes are in `text`.
    std::string text = {};               // Room, in use up to offsets[rows_].
    std::unique_ptr<WideCellReader> wide = {};
  };

  static Shortcut shortcut_for(const Draft& draft);
  static bool take_quickly(const Cell& cell, Draft& draft, int64_t& value);
  static bool take(const Cell& cell, const Draft& draft, int64_t& value);
  [[noreturn]] static void refuse(const Cell& cell, const Draft& draft);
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
