// Chooses the split whose rows are read, and holds its RowReader.
#pragma once

#include <optional>
#include <string>

#include "format/text/row_reader.hpp"

namespace swell {

class SplitCursor {
 public:
  // The arguments must outlive the cursor.
  SplitCursor(Connector& connector, const ReadOptions& options, FormatChoice& formats);

  PullConnector& input() const { return input_; }
  // Null unless the input is a PushConnector.
  SplitMerger* merger() const { return merger_.get(); }
  // After Connector::discover(). The splits of a PushConnector are merged, and count as one.
  size_t count() const { return input_.splits().size(); }
  // What was read ahead of a file is still in the file, so unlike a pipe it has nothing to drain.
  bool ends_at_once() const { return input_.seekable() && input_.stopping(); }

  // See RowReader for `sampling`. Throws QueryError or InputError.
  void open(size_t index, bool sampling);
  // Goes on to the next split, if the current one is complete and is not the last.
  bool advance();

  // The rest are about the current split, and all but is_open() need there to be one.
  bool is_open() const { return rows_.has_value(); }
  size_t index() const { return index_; }
  const std::string& name() const { return name_; }
  RowReader& rows() { return *rows_; }
  const RowReader& rows() const { return *rows_; }

 private:
  const ReadOptions& options_;
  const FormatChoice& formats_;
  std::unique_ptr<SplitMerger> merger_;  // For a PushConnector.
  PullConnector& input_;
  size_t count_ = 0;  // Set when the first split is opened.
  size_t index_ = 0;
  std::string name_;
  std::optional<RowReader> rows_;
};

}  // namespace swell
