// Cuts a stream of bytes into rows and counts its lines. It resumes where it left off, so neither
// the rows nor the time taken depend on how the bytes arrive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "operators/input/dialect.hpp"
#include "operators/input/json_splitter.hpp"

namespace swell {

class RowSplitter {
 public:
  struct Row {
    std::string_view text;  // Without its line end.
    size_t bytes;           // With it.
  };

  explicit RowSplitter(const Dialect& dialect, uint64_t first_line = 1)
      : skip_lines_(dialect.skip_lines),
        delimiter_(dialect.delimiter),
        is_csv_(dialect.format == TextFormat::csv),
        spread_(dialect.spread),
        line_(first_line),
        lines_ended_(first_line - 1) {}
  explicit RowSplitter(TextFormat format, uint64_t first_line = 1)
      : RowSplitter(Dialect{format}, first_line) {}

  // The row at the start of `bytes`, which may be blank. If that is not whole yet, call again with
  // the same bytes and more. A line that is skipped is a blank row. Throws LongRow, and BadRow at
  // the end of an array that is not closed.
  std::optional<Row> next(std::string_view bytes, bool at_end);

  // Where the row that was last given or looked for begins, from 1.
  uint64_t line() const { return line_; }
  uint64_t next_line() const { return lines_ended_ + 1; }

  // The row's first line was all of it: the next call is with the bytes after that line.
  void go_on_from_next_line() {
    lines_ended_ = line_;
    after_cr_ = false;
    end_row();
  }
  // The line ends that the row in progress holds within quotes.
  uint64_t lines_in_quotes() const { return in_quotes_ ? lines_ended_ + 1 - line_ : 0; }

 private:
  std::optional<Row> next_value(std::string_view bytes, bool at_end);
  size_t find_csv_end(std::string_view bytes);
  void end_row();

  uint64_t skip_lines_;
  char delimiter_;
  bool is_csv_;
  bool spread_;
  JsonSplitter json_;
  uint64_t line_;
  uint64_t lines_ended_;
  bool after_cr_ = false;  // The last row ended in CR, so an LF now ends no further line.

  // Of the row in progress.
  size_t scanned_ = 0;
  bool in_quotes_ = false;
  size_t after_quotes_ = 0;  // Just past the last closing quote.
};

}  // namespace swell
