// The first lines of a split, from which its dialect is found. The dialect depends on those alone,
// and not on how many more have come.
#pragma once

#include <string_view>

#include "format/core/read_options.hpp"

namespace swell {

class Probe {
 public:
  // `text` is the start of the split, and must outlive the probe. `all` says that nothing follows.
  // Throws InputError.
  Probe(std::string_view text, bool all, const ReadOptions& options);

  // What follows the lines that the query skips.
  std::string_view text() const { return text_; }
  // The start of text() that a dialect may depend on.
  std::string_view lines() const { return text_.substr(0, lines_end_); }
  // The start of text(), up to the end of the first whole line that is not blank.
  std::string_view first_row() const { return text_.substr(0, first_row_end_); }
  // Counts the whole lines that are neither blank nor comments.
  size_t rows() const { return rows_; }
  // More input would add nothing to lines().
  bool is_full() const { return full_; }
  // The split has lines, and `skip_lines` leaves none.
  bool all_skipped() const { return all_skipped_; }

  // Cuts lines() down to first_row().
  void shorten();

 private:
  std::string_view text_;
  bool all_skipped_ = false;
  bool full_;
  size_t first_row_end_ = 0;
  size_t lines_end_ = 0;
  size_t rows_ = 0;
};

}  // namespace swell
