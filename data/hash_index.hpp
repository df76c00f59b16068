// Finds entries that are numbered from 0 by their hashes, with open addressing.
//
// It holds only those numbers. That takes a third of the time of a general flat map, whose slots
// are four times as large.
#pragma once

#include <bit>
#include <cstdint>

#include "data/growing_array.hpp"

namespace swell {

class HashIndex {
 public:
  static constexpr uint32_t none = UINT32_MAX;

  HashIndex() { slots_.resize(4, none); }

  // Part of its next doubling is counted ahead, so that the doubling cannot go far past a limit.
  size_t bytes(size_t entries) const { return std::max(slots_.bytes(), 12 * entries); }

  // The entry with that hash for which `is_same` holds, or `none`.
  uint32_t find(uint64_t hash, auto is_same) const { return slots_[place_of(hash, is_same)]; }

  // Where a search for that hash starts, for a caller that prefetches.
  const uint32_t& first_slot(uint64_t hash) const { return slots_[start_of(hash)]; }

  // Files the entry with the next number. `hash_of` gives the hash of any entry up to it, or
  // nothing for one that is not to be found.
  void add(uint32_t entry, const auto& hash_of) {
    if (2 * size_t{entry} >= slots_.size()) {
      // While it is small, filing every entry again costs more than the room does.
      refile(slots_.size() * (slots_.size() < (1 << 14) ? 4 : 2), entry, hash_of);
    }
    file(entry, hash_of);
  }

  // Starts afresh with so many entries.
  void rebuild(uint32_t entries, const auto& hash_of) {
    refile(std::bit_ceil(2 * size_t{entries} + 4), entries, hash_of);
  }

 private:
  size_t start_of(uint64_t hash) const {
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return (hash ^ (hash >> 29)) * golden_ratio >> shift_;
  }

  size_t place_of(uint64_t hash, auto is_same) const {
    for (size_t place = start_of(hash);; place = (place + 1) & (slots_.size() - 1)) {
      if (slots_[place] == none || is_same(slots_[place])) return place;
    }
  }

  void file(uint32_t entry, const auto& hash_of) {
    if (const auto hash = hash_of(entry))
      slots_[place_of(*hash, [](uint32_t) { return false; })] = entry;
  }

  void refile(size_t slots, uint32_t entries, const auto& hash_of) {
    slots_ = {};
    slots_.resize(slots, none);
    shift_ = 64 - std::countr_zero(slots);
    constexpr uint32_t ahead = 16;
    for (uint32_t entry = 0; entry < entries; ++entry) {
      if (entries > (1U << 18) && entry + ahead < entries)
        __builtin_prefetch(&first_slot(hash_of(entry + ahead).value_or(0)));
      file(entry, hash_of);
    }
  }

  GrowingArray<uint32_t> slots_;  // A power of two long, and at most half full.
  int shift_ = 62;
};

}  // namespace swell
