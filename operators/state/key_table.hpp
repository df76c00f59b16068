// Numbers the distinct values of some key columns from 0, a batch at a time. Null is a value.
#pragma once

#include "data/hash_index.hpp"
#include "operators/state/row_store.hpp"

namespace swell {

class KeyTable {
 public:
  explicit KeyTable(std::span<const Layout> layouts = {});

  // The keys, by their numbers.
  const RowStore& keys() const { return keys_; }
  uint32_t size() const { return static_cast<uint32_t>(words_.size()); }
  size_t bytes() const { return keys_.bytes() + words_.bytes() + index_.bytes(size()); }

  // Each sets `ids` to the number of each row's key. `columns` start with the key's.
  void insert(std::span<const Column> columns, Selection rows, std::vector<uint32_t>& ids);
  // A key that is not there gives no_row.
  void find(std::span<const Column> columns, Selection rows, std::vector<uint32_t>& ids) const;
  // The same as insert(), for some of another table's keys, each once.
  void insert(const KeyTable& other, Ids keys, std::vector<uint32_t>& ids);

  // Keeps only these, which are in rising order, and numbers them afresh.
  void retain(Ids kept);

 private:
  // For each row: the key's own bits if it is one word, and otherwise its hash.
  std::span<const uint64_t> words_of(std::span<const Column> columns, Selection rows) const;
  // The key with that word for which `is_same` holds, or no_row.
  uint32_t with_word(uint64_t word, auto is_same) const;
  std::optional<uint64_t> indexed_word(uint32_t id) const {
    return id == null_number_ ? std::nullopt : std::optional(words_[id]);
  }
  uint32_t look_up(std::span<const Column> columns, uint32_t row, uint64_t word) const;
  void find_far(std::span<const Column> columns, Selection rows, const uint64_t* words,
                uint32_t* ids) const;
  uint32_t add(uint64_t word, bool null);

  std::vector<Layout> layouts_;
  bool one_word_;
  RowStore keys_;
  GrowingArray<uint64_t> words_;  // For each key.
  HashIndex index_;
  uint32_t null_number_ = no_row;  // With `one_word_`. It is not in the index.
};

}  // namespace swell
