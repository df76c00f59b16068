// Cuts a stream of bytes into rows and counts its lines. It resumes where it left off, so neither
// the rows nor the time taken depend on how the bytes arrive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/data/text_format.hpp"

namespace swell {

class RowSplitter {
 public:
  struct Row {
    std::string_view text;  // Without its line end.
    size_t bytes;           // With it.
  };

  explicit RowSplitter(TextFormat format, uint64_t first_line = 1)
      : format_(format), line_(first_line), lines_ended_(first_line - 1) {}

  // The row at the start of `bytes`, which may be blank. If that is not whole yet, call again with
  // the same bytes and more. Throws LongRow.
  std::optional<Row> next(std::string_view bytes, bool at_end);

  // Where the row that was last given or looked for begins, from 1.
  uint64_t line() const { return line_; }

  // The row's first line was all of it: the next call is with the bytes after that line.
  void go_on_from_next_line() {
    const uint64_t line = line_;
    *this = RowSplitter(format_, line + 1);
    line_ = line;
  }

  // The line ends that the row in progress holds within quotes.
  uint64_t lines_in_quotes() const { return in_quotes_ ? lines_ended_ + 1 - line_ : 0; }

 private:
  size_t find_csv_end(std::string_view bytes);

  TextFormat format_;
  uint64_t line_;
  uint64_t lines_ended_;
  bool after_cr_ = false;  // The last row ended in CR, so an LF now ends no further line.

  // Of the row in progress.
  size_t scanned_ = 0;
  bool in_quotes_ = false;
  size_t after_quotes_ = 0;  // Just past the last closing quote.
};

}  // namespace swell
