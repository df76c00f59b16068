// What has changed in an operator's state since the last checkpoint. Until start() these note
// nothing, so a run without checkpoints pays nothing for them.
#pragma once

#include <bit>
#include <optional>
#include <vector>

#include "engine/graph/saveable.hpp"
#include "operators/state/row_store.hpp"

namespace swell {

// Tracks which of some numbered entries are new or have changed since the last save.
class Unsaved {
 public:
  void start() { is_on_ = true; }
  bool is_on() const { return is_on_; }

  // All of `ids` are less than `end`.
  void add(Ids ids, size_t end) {
    if (!is_on_) return;
    make_room(end);
    uint64_t* const words = words_.data();
    for (const uint32_t id : ids) words[id / 64] |= bit_of(id);
  }
  void add(uint32_t id) { add({&id, 1}, size_t{id} + 1); }
  void add_all(size_t end) {
    words_.assign(end / 64, UINT64_MAX);
    words_.push_back(bit_of(static_cast<uint32_t>(end)) - 1);
  }
  void remove(uint32_t id) {
    if (has(id)) words_[id / 64] &= ~bit_of(id);
  }

  size_t count() const {
    size_t count = 0;
    for (const uint64_t word : words_) count += static_cast<size_t>(std::popcount(word));
    return count;
  }

  // As KeyTable::retain().
  void retain(Ids kept) {
    if (!is_on_) return;
    const Unsaved before = *this;
    words_.clear();
    for (uint32_t id = 0; id < kept.size(); ++id) {
      if (before.has(kept[id])) add(id);
    }
  }

  // Calls `save` with them all, in pieces and in rising order, and forgets them.
  void take(const auto& save) {
    std::vector<uint32_t> piece;
    for (size_t at = 0; at < words_.size(); ++at) {
      for (uint64_t word = std::exchange(words_[at], 0); word != 0; word &= word - 1)
        piece.push_back(
            static_cast<uint32_t>(at * 64 + static_cast<size_t>(std::countr_zero(word))));
      if (piece.size() < rows_per_piece && (piece.empty() || at + 1 < words_.size())) continue;
      save(Ids(piece));
      piece.clear();
    }
  }

 private:
  static uint64_t bit_of(uint32_t id) { return uint64_t{1} << (id % 64); }
  bool has(uint32_t id) const {
    return id / 64 < words_.size() && (words_[id / 64] & bit_of(id)) != 0;
  }
  void make_room(size_t end) { words_.resize(std::max(words_.size(), end / 64 + 1)); }

  bool is_on_ = false;
  std::vector<uint64_t> words_;
};

// The identities of a map's saved rows that have gone: a key, and perhaps a number.
class Erasures {
 public:
  explicit Erasures(std::span<const Layout> keys = {}) : keys_(keys) {}

  void add(const RowStore& keys, uint32_t key, std::optional<int64_t> number = {}) {
    keys_.append(keys, {&key, 1});
    if (number) numbers_.push_back(*number);
  }

  void save(StateWriter& out, size_t table);
  void clear() {
    keys_.retain({});
    numbers_.clear();
  }

 private:
  RowStore keys_;
  std::vector<int64_t> numbers_;
};

// Calls `save` with the rows from `first` on for which `is_wanted` holds, in pieces.
void for_each_piece(const RowStore& store, uint32_t first, const auto& is_wanted,
                    const auto& save) {
  std::vector<uint32_t> piece;
  size_t bytes = 0;
  for (uint32_t row = first; row < store.size(); ++row) {
    if (is_wanted(row)) {
      piece.push_back(row);
      bytes += store.text_bytes(row);
    }
    const bool is_full = piece.size() == rows_per_piece || bytes >= bytes_per_piece;
    if (piece.empty() || (!is_full && row + 1 < store.size())) continue;
    save(Ids(piece));
    piece.clear();
    bytes = 0;
  }
}

inline constexpr auto every_row = [](uint32_t /*row*/) { return true; };

void put_rows(StateWriter& out, size_t table, const RowStore& store, Ids rows);

}  // namespace swell
