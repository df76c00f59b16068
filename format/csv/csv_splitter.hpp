// Finds the rows of CSV, which end at LF, CRLF or CR, but not inside quotes.
#pragma once

#include "format/csv/csv_dialect.hpp"
#include "format/text/row_splitter.hpp"

namespace swell {

class CsvSplitter final : public RowSplitter {
 public:
  explicit CsvSplitter(const CsvDialect& csv, const Dialect& lines = {}, uint64_t first_line = 1)
      : RowSplitter(lines, first_line), delimiter_(csv.delimiter), quoting_(csv.quoting) {}

 private:
  std::optional<Row> next_row(std::string_view bytes, bool at_end) override;
  size_t find_end(std::string_view bytes);
  size_t settle_quoting(std::string_view bytes, bool at_end, size_t end);

  char delimiter_;
  std::shared_ptr<CsvQuoting> quoting_;

  // These are about the row in progress.
  size_t after_quotes_ = 0;     // Just past its last closing quote.
  bool has_backslash_ = false;  // Before a closing quote.
};

}  // namespace swell
