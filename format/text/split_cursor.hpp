// Chooses the split whose rows are read, and holds its RowReader.
#pragma once

#include <optional>
#include <string>

#include "format/core/split_ledger.hpp"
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
  // Goes on to this copy's next split, if the current one is complete and there is another.
  bool advance();

  // The ledger is only for a replayable input, once that has been sampled.
  SplitLedger& ledger() { return ledger_; }
  const SplitLedger& ledger() const { return ledger_; }
  // Opens the split that the ledger has first. False if this copy has none.
  bool go_to_first();
  // How far an earlier run had read the current split, unless this one has come as far.
  std::optional<RowReader::Bookmark> earlier_place() const;
  // Tells the ledger how far the current split has been read, and gives that in words.
  std::string note_place();

  // The rest are about the current split, and all but is_open() need there to be one.
  bool is_open() const { return rows_.has_value(); }
  size_t index() const { return index_; }
  const std::string& name() const { return name_; }
  RowReader& rows() { return *rows_; }
  const RowReader& rows() const { return *rows_; }

 private:
  void reopen(size_t index);

  const ReadOptions& options_;
  const FormatChoice& formats_;
  std::unique_ptr<SplitMerger> merger_;  // For a PushConnector.
  PullConnector& input_;
  SplitLedger ledger_;
  size_t index_ = 0;
  std::string name_;
  std::optional<RowReader> rows_;
};

}  // namespace swell
