// Finds entries that are numbered from 0 by their hashes, with open addressing.
//
// A slot holds only an entry's number and, in the remaining bits, a tag: more of the hash. This
// index takes a third of the time of a general flat map, whose slots are four times as large.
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
  uint32_t find(uint64_t hash, auto is_same) const {
    const uint32_t tag = tag_of(hash);
    for (size_t place = start_of(hash);; place = (place + 1) & last_place_) {
      const uint32_t entry = slots_[place] ^ tag;
      if (slots_[place] == none) return none;
      if (entry <= last_place_ && is_same(entry)) return entry;
    }
  }

  // For a caller that fetches ahead: first the slot, and later the entry that find() will try
  // first.
  void prefetch(uint64_t hash) const { __builtin_prefetch(&slots_[start_of(hash)]); }
  uint32_t likely_entry(uint64_t hash) const {
    return find(hash, [](uint32_t) { return true; });
  }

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
  static uint64_t mixed(uint64_t hash) {
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return (hash ^ (hash >> 29)) * golden_ratio;
  }
  size_t start_of(uint64_t hash) const { return mixed(hash) >> shift_; }
  uint32_t tag_of(uint64_t hash) const { return static_cast<uint32_t>(mixed(hash) & ~last_place_); }

  void file(uint32_t entry, const auto& hash_of) {
    const auto hash = hash_of(entry);
    if (!hash) return;
    size_t place = start_of(*hash);
    while (slots_[place] != none) place = (place + 1) & last_place_;
    slots_[place] = entry | tag_of(*hash);
  }

  void refile(size_t slots, uint32_t entries, const auto& hash_of) {
    slots_ = {};
    slots_.resize(slots, none);
    shift_ = 64 - std::countr_zero(slots);
    last_place_ = slots - 1;
    constexpr uint32_t ahead = 16;
    for (uint32_t entry = 0; entry < entries; ++entry) {
      if (entries > (1U << 15) && entry + ahead < entries)
        prefetch(hash_of(entry + ahead).value_or(0));
      file(entry, hash_of);
    }
  }

  GrowingArray<uint32_t> slots_;  // A power of two long, and at most half full.
  int shift_ = 62;
  size_t last_place_ = 3;
};

}  // namespace swell
