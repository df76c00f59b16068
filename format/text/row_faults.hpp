// What `on_error` does with a row of text that is bad, or that a later step rejects.
#pragma once

#include <deque>
#include <string>
#include <utility>

#include "format/cell/bad_rows.hpp"
#include "format/cell/row_places.hpp"
#include "format/text/split_cursor.hpp"

namespace swell {

class RowFaults {
 public:
  // The arguments must outlive this.
  RowFaults(const SplitCursor& splits, const ReadOptions& options)
      : splits_(splits), options_(options), skipped_(options.label()) {}

  // Forgets the places of the last batch's rows.
  void begin_batch() { places_.clear(); }
  // The row that was last taken has joined the batch.
  void accept_row() {
    if (options_.may_reject) places_.add(last_row(options_.skip_bad_rows));
  }
  // The row that was last taken is bad, and the source skips such rows.
  void skip_row(const std::string& why) { skipped_.add(last_row(true), why); }
  // As in Scanner.
  std::string place_of(uint32_t row) const { return places_[row].place(); }
  void reject(uint32_t row, const std::string& why);
  // Moves rejected rows to skipped(), as far as it has room.
  void collect_rejected();
  // A stop has ended a live input. Counts a row that it cut off, and warns of it.
  void report_cut_row();

  // The rows for the side output.
  BadRows& skipped() { return skipped_; }
  bool holds_rows() const { return !skipped_.empty() || !rejected_.empty(); }

  // Any thread may ask.
  uint64_t count() const { return cut_.get() + skipped_.count(); }

 private:
  BadRows::Row last_row(bool with_text) const;

  const SplitCursor& splits_;
  const ReadOptions& options_;
  BadRows skipped_;
  RowPlaces places_;
  std::deque<std::pair<uint32_t, std::string>> rejected_;  // Rows of the last batch, and reasons.
  Counter cut_;
};

}  // namespace swell
