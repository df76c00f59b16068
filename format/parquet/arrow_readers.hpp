// The readers of Parquet and of Arrow's IPC. Neither skips a row: whatever is wrong ends the run.
#pragma once

#include "format/core/batch_reader.hpp"
#include "format/parquet/arrow_library.hpp"
#include "format/parquet/column_matcher.hpp"

namespace swell {

// What the two have in common: it gives the rows of one array at a time.
class ArrowReader : public BatchReader {
 public:
  std::string findings() const final { return ""; }
  void settle(const Schema& wanted) final { matcher.settle(wanted); }
  std::string place_of(uint32_t row) const final;
  void reject(uint32_t row, const std::string& why) final {
    throw RowError(place_of(row) + ": " + why);
  }
  double intake() const final { return 0; }
  uint64_t skipped_rows() const final { return 0; }

 protected:
  explicit ArrowReader(ReadOptions read) : options(std::move(read)) {}

  // `columns` are the places in `of` of those that `array` has. It follows the input's first
  // `earlier` rows, and its own first `passed` are left out.
  void begin_array(std::shared_ptr<const ColumnMatcher::Input> of, std::vector<size_t> columns,
                   OwnedArray array, uint64_t earlier, int64_t passed = 0);
  bool has_rows() const { return taken_ < array_.length; }
  uint64_t rows_read() const { return earlier_ + static_cast<uint64_t>(taken_); }
  // Throws RowError.
  Batch take_rows();

  ReadOptions options;
  PathColumns paths;
  ColumnMatcher matcher{options, paths};

 private:
  std::shared_ptr<const ColumnMatcher::Input> input_;
  std::vector<size_t> columns_;
  OwnedArray array_;
  uint64_t earlier_ = 0;
  int64_t taken_ = 0;
  int64_t batch_start_ = 0;
};

// For a replayable input. Each row group is a split.
std::unique_ptr<BatchReader> make_arrow_file_reader(PullConnector& files, ArrowEncoding encoding,
                                                    ReadOptions options);
// For a stream of IPC from a pipe, or one from each client of a socket.
std::unique_ptr<BatchReader> make_arrow_feed_reader(Connector& connector, ReadOptions options);

}  // namespace swell
