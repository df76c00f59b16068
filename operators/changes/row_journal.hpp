// How the rows that an updating operator holds have changed since the last checkpoint. Until
// start() it notes nothing.
#pragma once

#include <functional>

#include "operators/changes/key_roster.hpp"
#include "operators/changes/row_bags.hpp"

namespace swell {

class RowJournal {
 public:
  // `roster` is null if there are no keys. Each row is packed from `columns`.
  RowJournal(const KeyRoster* roster, const char* name, const StateColumns& keys,
             const StateColumns& columns, std::string meaning = "");

  // A bag of the keys, the row and its copies.
  const StateTable& table() const { return table_; }

  void start() { is_on_ = true; }
  bool is_on() const { return is_on_; }
  // The row's columns are those of `row`, and then those of `more`.
  void add(uint32_t slot, Text row, int64_t copies, Text more = {}) {
    if (is_on_) note(slot, row, copies, more);
  }
  // The slot's bag is about to be cleared.
  void remove_all(uint32_t slot, RowBags& bags);
  void save(StateWriter& out, size_t table);

  // Calls `take` with batches that have each saved row once for each of its copies. They have
  // `width` of its columns from `first` on, and then `hidden` columns for inserts at no time.
  static void for_each_copy(const Batch& saved, size_t first, size_t width,
                            std::span<const HiddenColumn> hidden,
                            const std::function<void(const Batch&)>& take);

 private:
  void note(uint32_t slot, Text row, int64_t copies, Text more);

  const KeyRoster* roster_;
  StateTable table_;
  std::vector<Layout> layouts_;
  bool is_on_ = false;
  RowBags changes_{/*is_indexed=*/true};
  std::string row_;
  Arena arena_;
};

}  // namespace swell
