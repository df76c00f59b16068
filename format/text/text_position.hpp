// What a checkpoint holds of a source of text: how far it has read, and for a live input what its
// sample showed, since that cannot be taken again.
#pragma once

#include <string>

#include "format/text/row_decoder.hpp"

namespace swell {

struct TextPosition {
  // Of a live input. They hold for as long as the query lists the same columns.
  std::string listed = {};
  std::string schema = {};
  std::string format = {};
  std::string notations = {};

  std::string sequences = {};  // See RowDecoder::sequences().
  bool is_pushed = false;
  std::string splits = {};  // From a SplitMerger, or else from FileBookmarks.

  std::string encode() const;
  static TextPosition decode(const std::string& bytes);
};

// The place in an input of whole files. A later run reads the current file again up to that place,
// which finds any change to it, and knows the files before it by their names and sizes.
class FileBookmarks {
 public:
  explicit FileBookmarks(SplitCursor& splits) : splits_(splits) {}

  // Gives the place in words.
  std::string save(ByteWriter& out);
  // Each throws QueryError if the input has changed. The first reads no file.
  void check(const std::string& saved);
  void go_to(const std::string& saved, RowDecoder& decoder);

 private:
  uint64_t digest_before(size_t index);

  SplitCursor& splits_;
  size_t digested_files_ = 0;
  uint64_t digest_ = 0;
};

}  // namespace swell
