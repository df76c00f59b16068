#include <deque>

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
        gives_replaced_(gives_replaced) {}

 private:
  // Each row is led by a byte, which tells a row of no bytes from no row.
  struct Key {
    std::vector<std::string> rows;  // In the order in which they came.
    std::string given;
  };

  static size_t bytes_of(const std::string& row) { return 2 * sizeof row + block_cost(row.size()); }

  void resize(size_t slots) override { keys_.resize(slots); }
  size_t bytes() const override { return keys_.size() * sizeof(Key) + row_bytes_; }

  void clear(uint32_t slot) override {
    const Key key = std::exchange(keys_[slot], {});
    for (const std::string& row : key.rows) row_bytes_ -= bytes_of(row);
    row_bytes_ -= block_cost(key.given.size());
  }

  bool is_blank(uint32_t slot) const override {
    return keys_[slot].rows.empty() || (!input().has_changes() && !gives_replaced_);
  }

  void apply(const Batch& rows, Ids slots) override {
    for (size_t i = 0; i < slots.size(); ++i) {
      Key& key = keys_[slots[i]];
      pack_row(row_ = "+", layouts_, input().values_of(rows), rows.rows[i]);
      if (input().sign_of(rows, i) > 0) {
        if (!input().has_changes() && !key.rows.empty()) erase(key, key.rows.begin());
        row_bytes_ += bytes_of(key.rows.emplace_back(row_));
      } else if (const auto found = std::ranges::find(key.rows, row_); found != key.rows.end()) {
        erase(key, found);
      } else if (key.given.empty()) {
        set_given(key, row_);  // The TTL has dropped the key, but the sink still has its row.
      }
    }
  }

  void erase(Key& key, std::vector<std::string>::iterator row) {
    row_bytes_ -= bytes_of(*row);
    key.rows.erase(row);
  }

  void set_given(Key& key, Text row) {
    row_bytes_ += block_cost(row.size()) - block_cost(key.given.size());
    key.given = row;
  }

  void give(Ids slots) override {
    for (const uint32_t slot : slots) {
      Key& key = keys_[slot];
      const Text latest = key.rows.empty() ? Text() : key.rows.back();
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
  size_t row_bytes_ = 0;
  std::string row_;
};

}  // namespace

std::unique_ptr<Operator> make_upsert(const KeyedInput& input, bool gives_replaced) {
  return std::make_unique<Upsert>(input, gives_replaced);
}

}  // namespace swell
