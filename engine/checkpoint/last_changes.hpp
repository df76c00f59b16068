// For each identity of a part's tables: the last of the rows that have changed it, and the sum of
// their counts. There may be tens of millions, so this takes them a batch at a time, and fetches
// their slots ahead.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace swell {

// A hash of an identity, which stands for it.
struct Fingerprint {
  uint64_t high;
  uint64_t low;
};

class LastChanges {
 public:
  // 96 bits of a fingerprint are kept.
  struct Slot {
    uint64_t high = 0;
    uint32_t low = 0;
    uint32_t row = 0;  // Rows count from 1, so 0 is a free slot.
  };

  explicit LastChanges(bool has_counts) : has_counts_(has_counts) { resize(16); }

  bool empty() const { return used_ == 0; }

  // `counts` may be null.
  void note(std::span<const Fingerprint> identities, uint32_t first_row, const int64_t* counts) {
    while (4 * (used_ + identities.size()) > 3 * slots_.size()) resize(2 * slots_.size());
    for_each(identities, [&](size_t i, size_t at) {
      used_ += slots_[at].row == 0 ? 1 : 0;
      slots_[at] = slot_for(identities[i], first_row + static_cast<uint32_t>(i));
      if (counts) counts_[at] += counts[i];
    });
  }

  // Calls `take` with the place of each identity, its last row or 0, and its count.
  void find(std::span<const Fingerprint> identities, const auto& take) const {
    for_each(identities,
             [&](size_t i, size_t at) { take(i, slots_[at].row, has_counts_ ? counts_[at] : 0); });
  }

 private:
  static Slot slot_for(const Fingerprint& digest, uint32_t row) {
    return {digest.high, static_cast<uint32_t>(digest.low), row};
  }

  size_t place_of(Slot wanted) const {
    size_t at = wanted.high >> shift_;
    while (slots_[at].row != 0 && (slots_[at].high != wanted.high || slots_[at].low != wanted.low))
      at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  void for_each(std::span<const Fingerprint> identities, const auto& visit) const {
    constexpr size_t ahead = 16;
    for (size_t i = 0; i < identities.size(); ++i) {
      if (i + ahead < identities.size())
        __builtin_prefetch(&slots_[identities[i + ahead].high >> shift_]);
      visit(i, place_of(slot_for(identities[i], 0)));
    }
  }

  void resize(size_t size) {
    const std::vector<Slot> slots = std::exchange(slots_, std::vector<Slot>(size));
    const std::vector<int64_t> counts =
        std::exchange(counts_, std::vector<int64_t>(has_counts_ ? size : 0));
    shift_ = 64 - std::countr_zero(size);
    for (size_t old = 0; old < slots.size(); ++old) {
      if (slots[old].row == 0) continue;
      const size_t at = place_of(slots[old]);
      slots_[at] = slots[old];
      if (has_counts_) counts_[at] = counts[old];
    }
  }

  bool has_counts_;
  std::vector<Slot> slots_;  // A power of two long.
  std::vector<int64_t> counts_;
  size_t used_ = 0;
  int shift_ = 0;
};

}  // namespace swell
