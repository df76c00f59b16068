// Which splits of a replayable input have been read, and which of them are this copy's to read. The
// copies of a source take the splits in turn, and any others can go on from what they have saved.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/graph/scanner.hpp"
#include "format/bytes/connector.hpp"

namespace swell {

// How far one split has been read.
struct SplitMark {
  uint64_t position = 0;  // In bytes or rows.
  uint64_t digest = 0;    // A digest of what comes before `position`.
  uint64_t lines = 0;
  bool after_cr = false;
};

class SplitLedger {
 public:
  void take_share(SourceShare share) { share_ = share; }
  void begin(std::vector<Split> splits);
  // Takes what one copy has saved. Throws QueryError if the splits up to its place are others.
  void restore(const std::string& saved);
  // A digest of the splits' names and sizes.
  static uint64_t digest_of(const std::vector<Split>& splits);
  // The split that the copy was reading.
  static size_t place_of(const std::string& saved);

  // This copy's first split from `index` on that has not been finished.
  std::optional<size_t> next_from(size_t index) const;
  // The sizes of this copy's splits from `index` on that have not been finished.
  uint64_t bytes_from(size_t index) const {
    uint64_t bytes = 0;
    for (auto next = next_from(index); next; next = next_from(*next + 1))
      bytes += splits_[*next].size;
    return bytes;
  }
  const SplitMark& mark_of(size_t index) const { return marks_[index]; }
  void note(size_t index, const SplitMark& mark) { marks_[index] = mark; }
  void finish(size_t index) { marks_[index] = {finished}; }

  bool has_begun() const { return !digests_.empty(); }
  std::string save() const;

 private:
  static constexpr uint64_t finished = UINT64_MAX;

  void put_entry(ByteWriter& out, size_t index) const;
  size_t take_entry(ByteReader& in);

  SourceShare share_;
  std::vector<Split> splits_;
  // For each split, a digest of the earlier splits' names and sizes.
  std::vector<uint64_t> digests_;
  std::vector<SplitMark> marks_;
};

}  // namespace swell
