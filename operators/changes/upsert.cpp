#include <deque>
#include <list>

#include <boost/unordered/unordered_flat_map.hpp>

#include "operators/changes/keyed_changes.hpp"

namespace swell {
namespace {

MadeRows signed_fields(const Schema& input) {
  MadeRows made{{input.fields, false, {HiddenColumn::sign}}, all_fields(input)};
  made.select.push_back(expr::BoundExpression::column(made.schema, input.fields.size()));
  return made;
}

// A key may have several rows for a while, since the insert of its new row can overtake the delete
// of its old one.
class Upsert final : public KeyedChanges {
 public:
  Upsert(const KeyedInput& input, bool gives_replaced)
      : KeyedChanges(input, all_fields(input.schema), signed_fields(input.schema)),
        layouts_(input.schema.visible().layouts()),
        gives_replaced_(gives_replaced) {
    if (holds_rows()) keep_journal(columns_of(input.schema.visible()));
  }

 private:
  // Each row is led by a byte, which tells a row of no bytes from no row.
  struct Copies {
    std::string row;
    uint64_t count = 0;
  };
  using Rows = std::list<Copies>;  // In the order in which they were last inserted.

  struct Key {
    Rows rows;
    std::string given;
  };

  static size_t bytes_of(const Copies& copies) {
    return block_cost(2 * sizeof(void*) + sizeof copies) + heap_cost(copies.row);
  }

  void resize(size_t slots) override { keys_.resize(slots); }
  size_t bytes() const override {
    return keys_.size() * sizeof(Key) + flat_map_bytes(index_) + row_bytes_;
  }

  void clear(uint32_t slot) override {
    while (!keys_[slot].rows.empty()) erase(slot, keys_[slot].rows.begin());
    row_bytes_ -= block_cost(std::exchange(keys_[slot], {}).given.size());
  }

  bool holds_rows() const { return input().has_changes() || gives_replaced_; }
  bool is_blank(uint32_t slot) const override { return keys_[slot].rows.empty() || !holds_rows(); }

  void note(uint32_t slot, Text row, int64_t copies) {
    if (holds_rows()) journal().add(slot, row.substr(1), copies);
  }

  void restore_rows(const Batch& saved) override {
    RowJournal::for_each_copy(saved, 0, saved.columns.size() - 1, input().hidden(),
                              [this](const Batch& rows) { take(rows); });
  }

  void apply(const Batch& rows, Ids slots) override {
    for (size_t i = 0; i < slots.size(); ++i) {
      pack_row(row_ = "+", layouts_, input().values_of(rows), rows.rows[i]);
      input().sign_of(rows, i) > 0 ? insert(slots[i]) : remove(slots[i]);
    }
  }

  void insert(uint32_t slot) {
    Rows& rows = keys_[slot].rows;
    if (!input().has_changes() && !rows.empty()) erase(slot, rows.begin());
    const auto [entry, is_new] = index_.try_emplace(Digest(row_, slot));
    if (is_new) {
      entry->second = rows.insert(rows.end(), {row_});
      row_bytes_ += bytes_of(rows.back());
    }
    rows.splice(rows.end(), rows, entry->second);
    ++rows.back().count;
    note(slot, row_, 1);
  }

  void remove(uint32_t slot) {
    if (const auto entry = index_.find(Digest(row_, slot)); entry != index_.end()) {
      note(slot, row_, -1);
      if (--entry->second->count == 0) erase(slot, entry->second);
    } else if (keys_[slot].given.empty()) {
      set_given(keys_[slot], row_);  // The TTL has dropped the key, but the sink still has its row.
    }
  }

  void erase(uint32_t slot, Rows::iterator copies) {
    if (copies->count > 0) note(slot, copies->row, -static_cast<int64_t>(copies->count));
    row_bytes_ -= bytes_of(*copies);
    index_.erase(Digest(copies->row, slot));
    keys_[slot].rows.erase(copies);
  }

  void set_given(Key& key, Text row) {
    row_bytes_ += block_cost(row.size()) - block_cost(key.given.size());
    key.given = row;
  }

  void give(Ids slots) override {
    for (const uint32_t slot : slots) {
      Key& key = keys_[slot];
      const Text latest = key.rows.empty() ? Text() : key.rows.back().row;
      if (latest == key.given) continue;
      const bool replaces = gives_replaced_ && !latest.empty() && !key.given.empty();
      if (replaces || latest.empty())
        changes().add(replaces ? replaced_sign : -1, Text(key.given).substr(1));
      if (!latest.empty()) changes().add(replaces ? replacing_sign : 1, latest.substr(1));
      set_given(key, latest);
    }
  }

  std::vector<Layout> layouts_;
  bool gives_replaced_;
  std::deque<Key> keys_;  // For each slot.
  boost::unordered_flat_map<Digest, Rows::iterator> index_;
  size_t row_bytes_ = 0;
  std::string row_;
};

}  // namespace

std::unique_ptr<Operator> make_upsert(const KeyedInput& input, bool gives_replaced) {
  return std::make_unique<Upsert>(input, gives_replaced);
}

}  // namespace swell
