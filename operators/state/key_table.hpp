// Numbers the distinct values of some key columns from 0, a batch at a time. Null is a value.
//
// Its index holds only those numbers, by open addressing. That takes a third of the time of a
// general flat map, whose slots are four times as large.
#pragma once

#include "operators/state/row_store.hpp"

namespace swell {

class KeyTable {
 public:
  explicit KeyTable(std::span<const Layout> layouts = {});

  // The keys, by their numbers.
  const RowStore& keys() const { return keys_; }
  uint32_t size() const { return static_cast<uint32_t>(words_.size()); }
  size_t bytes() const {
    return keys_.bytes() + sizeof(uint64_t) * words_.size() + sizeof(uint32_t) * index_.size();
  }

  // Each sets `ids` to the number of each row's key. `columns` start with the key's.
  void insert(std::span<const Column> columns, Selection rows, std::vector<uint32_t>& ids);
  // A key that is not there gives no_row.
  void find(std::span<const Column> columns, Selection rows, std::vector<uint32_t>& ids) const;
  // The same as insert(), for some of another table's keys, each once.
  void insert(const KeyTable& other, Ids keys, std::vector<uint32_t>& ids);

  // Keeps only these, which are numbered afresh in this order.
  void retain(Ids kept);

 private:
  // For each row: the key's own bits if it is one word, and otherwise its hash.
  std::span<const uint64_t> words_of(std::span<const Column> columns, Selection rows) const;
  // The place in the index of a key with that word for which `is_same` holds, or else a free one.
  size_t place_of(uint64_t word, auto is_same) const;
  uint32_t look_up(std::span<const Column> columns, uint32_t row, uint64_t word) const;
  uint32_t add(uint64_t word, bool null);

  std::vector<Layout> layouts_;
  bool one_word_;
  RowStore keys_;
  std::vector<uint64_t> words_;  // For each key.
  std::vector<uint32_t> index_;  // A power of two long, and at most half full.
  int shift_ = 62;
  uint32_t null_number_ = no_row;  // With `one_word_`. It is not in the index.
};

}  // namespace swell
