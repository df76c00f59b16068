// The readers of Parquet and of Arrow's IPC. Neither skips a row: whatever is wrong ends the run.
#pragma once

#include <fmt/format.h>

#include "format/arrow/arrow_cursor.hpp"
#include "format/core/batch_reader.hpp"
#include "format/parquet/arrow_library.hpp"

namespace swell {

// What the two have in common: it gives the rows of one array at a time.
class ArrowReader : public BatchReader {
 public:
  std::string findings() const final { return ""; }
  void settle(const Schema& wanted) final { matcher.settle(wanted); }
  std::string place_of(uint32_t row) const final {
    return fmt::format("{}, row {} of its group", cursor.input_name(), cursor.number_of(row));
  }
  void reject(uint32_t row, const std::string& why) final {
    throw RowError(place_of(row) + ": " + why);
  }
  double intake() const final { return 0; }
  uint64_t skipped_rows() const final { return 0; }

 protected:
  explicit ArrowReader(ReadOptions read) : options(std::move(read)) {}

  // Throws RowError.
  Batch take_rows() { return cursor.take(matcher, std::min<uint32_t>(options.batch_rows, 32768)); }

  ReadOptions options;
  PathColumns paths;
  ColumnMatcher matcher{options, paths};
  ArrowCursor cursor;
};

// For a replayable input. Each row group is a split.
std::unique_ptr<BatchReader> make_arrow_file_reader(PullConnector& files, ArrowEncoding encoding,
                                                    ReadOptions options);
// For a stream of IPC from a pipe, or one from each client of a socket.
std::unique_ptr<BatchReader> make_arrow_feed_reader(Connector& connector, ReadOptions options);

}  // namespace swell
