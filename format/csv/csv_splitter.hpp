// Finds the rows of CSV, which end at LF, CRLF or CR, but not inside quotes.
#pragma once

#include "format/text/row_splitter.hpp"

namespace swell {

class CsvSplitter final : public RowSplitter {
 public:
  explicit CsvSplitter(char delimiter, uint64_t skip_lines = 0, uint64_t first_line = 1)
      : RowSplitter(skip_lines, first_line), delimiter_(delimiter) {}

 private:
  std::optional<Row> next_row(std::string_view bytes, bool at_end) override;
  size_t find_end(std::string_view bytes);

  char delimiter_;
  size_t after_quotes_ = 0;  // Just past the last closing quote of the row in progress.
};

}  // namespace swell
