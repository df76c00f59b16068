// What a checkpoint holds of a source of text: how far it has read, and for a live input what its
// sample showed, since that cannot be taken again.
#pragma once

#include <string>
#include <vector>

namespace swell {

struct TextPosition {
  // What was learnt of a live input. It holds for as long as the query lists the same columns.
  std::string listed = {};
  std::string schema = {};
  std::string format = {};
  std::string notations = {};

  std::string sequences = {};  // See RowDecoder::sequences().
  bool is_pushed = false;
  std::string splits = {};  // The saved state of a SplitMerger, or else of a SplitLedger.

  std::string encode() const;
  // One for each copy of the source.
  static std::vector<TextPosition> decode(const std::string& bytes);
};

}  // namespace swell
