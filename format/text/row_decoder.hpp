// The second pass over an input of text: parses the rows of each split into batches.
#pragma once

#include <memory>
#include <span>

#include "format/cell/batch_builder.hpp"
#include "format/cell/path_columns.hpp"
#include "format/text/row_faults.hpp"
#include "format/text/split_cursor.hpp"

namespace swell {

class RowDecoder {
 public:
  // The arguments must outlive the decoder.
  RowDecoder(std::span<const Field> fields, const ReadOptions& options, const ColumnSurvey& survey,
             SplitCursor& splits, RowFaults& faults, PathColumns& paths)
      : fields_(fields),
        options_(options),
        survey_(survey),
        splits_(splits),
        faults_(faults),
        paths_(paths),
        builder_(fields, options) {}

  // Adds the rows that have arrived to batch(), until that or the batch of skipped rows is full.
  // It stops at a split that an earlier run has begun.
  // It waits only after a stop, for the end of a last row. Throws InputError or QueryError.
  void decode();
  // Passes over the rows of the current split that an earlier run has read. False if they differ.
  bool skip_to(const RowReader::Bookmark& mark);
  // See BatchBuilder::save_sequences(). They are for the next split to begin.
  void resume_sequences(std::string saved) { sequences_ = std::move(saved); }
  std::string sequences() const {
    return sequences_.empty() ? builder_.save_sequences() : sequences_;
  }

  BatchBuilder& batch() { return builder_; }
  // True once the current split's dialect is known, and its rows are being parsed.
  bool in_split() const { return splits_.is_open() && begun_ == splits_.index(); }

 private:
  bool begin_split();
  bool decode_row(RowReader& rows);

  std::span<const Field> fields_;
  const ReadOptions& options_;
  const ColumnSurvey& survey_;
  SplitCursor& splits_;
  RowFaults& faults_;
  PathColumns& paths_;
  std::vector<Field> own_fields_;  // Without those that only a path has.
  BatchBuilder builder_;
  std::unique_ptr<RowParser> parser_;
  std::string sequences_;
  std::optional<size_t> begun_;  // The last split that the parser was told of.
};

}  // namespace swell
