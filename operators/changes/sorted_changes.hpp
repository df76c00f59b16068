// What an updating top and an updating OVER share: each key's rows in order, and what has been
// given for each row. A row of the result is a row of the input, followed by some results.
#pragma once

#include <deque>
#include <set>

#include "operators/changes/keyed_changes.hpp"

namespace swell {

struct SortedRow {
  std::string bytes;  // Its sort key, and then the packed row.
  uint32_t key_bytes;
  // A row that may be deleted must be found, so all its bytes count. Other rows with equal keys
  // stay in the order in which they came.
  uint32_t compared_bytes;
  int64_t serial;  // In a checkpoint, it keeps rows of the second kind apart and in their order.
  mutable EventTime inserted = 0;  // If the input has times.

  // A deleted row stays, after its equals, until its delete has been given. So if it is inserted
  // again in the same wave, nothing changes.
  mutable bool is_deleted = false;
  mutable bool is_given = false;
  mutable bool is_listed = false;    // For the operator's own use.
  mutable std::string results = {};  // The results that were given with the row, packed.

  Text key() const { return Text(bytes).substr(0, key_bytes); }
  Text packed() const { return Text(bytes).substr(key_bytes); }
};

struct SortedRowOrder {
  using is_transparent = void;
  using Place = std::pair<Text, bool>;

  static Place place_of(const Place& place) { return place; }
  static Place place_of(const SortedRow& row) {
    return {Text(row.bytes.data(), row.compared_bytes), row.is_deleted};
  }
  bool operator()(const auto& a, const auto& b) const { return place_of(a) < place_of(b); }
};

class SortedChanges : public KeyedChanges {
 public:
  void resume(const Marks& marks) final;
  void save(StateWriter& out) final;

 protected:
  using Rows = std::multiset<SortedRow, SortedRowOrder>;
  using Row = Rows::const_iterator;

  // `meaning` says which of the rows the operator keeps.
  SortedChanges(const KeyedInput& input, const Ordering& by, const MadeRows& made,
                const std::string& meaning);

  void resize(size_t slots) override { groups_.resize(slots); }
  void clear(uint32_t slot) override;
  size_t bytes() const override { return groups_.size() * sizeof(Rows) + row_bytes_; }

  const Rows& rows_of(uint32_t slot) const { return groups_[slot]; }
  Row erase(uint32_t slot, Row row);
  // Each adds a change. withdraw() does nothing to a row that is not given.
  void withdraw(const SortedRow& row);
  void offer(const SortedRow& row, Text results);

 private:
  // Whether a row with that sort key may ever be given.
  virtual bool admits(uint32_t /*slot*/, Text /*key*/) const { return true; }
  // The row has been inserted or deleted.
  virtual void on_change(uint32_t slot, Row row) = 0;

  void apply(const Batch& rows, Ids slots) final;
  bool is_blank(uint32_t slot) const final { return groups_[slot].empty(); }
  void restore_rows(const Batch& saved) final;
  std::optional<Row> change(uint32_t slot, size_t key_bytes, int64_t sign, int64_t serial);
  void note(uint32_t slot, const SortedRow& row, int64_t copies);

  std::vector<Layout> layouts_;
  std::vector<SortKey> keys_;
  std::deque<Rows> groups_;  // For each slot.
  size_t row_bytes_ = 0;
  int64_t last_serial_ = 0;
  const int64_t* restored_serials_ = nullptr;  // During a restore, the next rows' serials.
  std::string row_;
};

}  // namespace swell
