// The base of an updating operator whose result is some rows for each key. A row only changes its
// key's state. When the wave is released, each key that was touched says how its rows now differ
// from those that it gave before.
#pragma once

#include "data/change_buffer.hpp"
#include "engine/graph/stateful_operator.hpp"
#include "expr/run/projection.hpp"
#include "operators/changes/key_roster.hpp"
#include "operators/changes/row_journal.hpp"
#include "operators/changes/updating.hpp"
#include "operators/state/timing.hpp"

namespace swell {

// The fields of a stream, as they are.
expr::BoundExpressions all_fields(const Schema& schema);

// Takes the keys, some values and the hidden columns from the batches of an input.
class KeyedRows {
 public:
  KeyedRows(const Schema& input, const expr::BoundExpressions& keys,
            const expr::BoundExpressions& values);

  // Calls `take` with batches of those columns. Throws RowError before the first call.
  void for_each(const Batch& batch, const auto& take) {
    projection_.for_each(batch, take);
    if (is_timed_) latest_ = std::max(latest_, time_range(batch).greatest);
  }

  // These calls take a batch that the projection has given.
  std::span<const Column> keys_of(const Batch& rows) const { return rows.columns.first(keys_); }
  std::span<const Column> values_of(const Batch& rows) const {
    return rows.columns.subspan(keys_, values_);
  }
  int64_t sign_of(const Batch& rows, size_t place) const {
    return has_changes_ ? rows.columns[keys_ + values_].as<int64_t>()[rows.rows[place]] : 1;
  }

  bool has_changes() const { return has_changes_; }
  bool is_timed() const { return is_timed_; }
  EventTime latest() const { return latest_; }
  void resume_at(EventTime latest) { latest_ = latest; }
  const StateColumns& saved_keys() const { return saved_keys_; }
  std::span<const HiddenColumn> hidden() const { return hidden_; }

 private:
  expr::Projection projection_;
  size_t keys_;
  size_t values_;
  bool has_changes_;
  bool is_timed_;
  StateColumns saved_keys_;
  std::vector<HiddenColumn> hidden_;
  EventTime latest_ = min_time;
};

class KeyedChanges : public StatefulOperator,
                     public ChangeHolder,
                     public KeyExpirer,
                     public Saveable {
 public:
  void on_batch(Port port, const Batch& batch, Output& output) final;
  Progress advance(EventTime now, Output& output) final;
  bool holds_changes() const final { return !touched_.empty(); }
  void release() final;
  uint64_t expired_keys() const override { return roster_.expired(); }
  size_t state_bytes() const final;
  const char* state_hint() const final { return hint_; }

  // A barrier releases every change, so what has been given follows from the keys and their rows.
  // The first table is of the keys, and any second one is of the rows.
  std::vector<StateTable> state_tables() const final;
  void restore(size_t table, const Batch& rows) final;
  void resume(const Marks& marks) override;
  void save(StateWriter& out) override;
  bool outlasts_end() const final { return true; }

 protected:
  KeyedChanges(const KeyedInput& input, const expr::BoundExpressions& values, const MadeRows& made);

  // `rows` is a batch of input().
  Ids touch(const Batch& rows);

  const KeyedRows& input() const { return input_; }
  const KeyRoster& roster() const { return roster_; }
  ChangeBuffer& changes() { return changes_; }
  // Takes a batch of the operator's input, or one of input().
  void take_input(const Batch& batch);
  void take(const Batch& rows);

  // For an operator that holds rows, from its constructor.
  void keep_journal(const StateColumns& columns, std::string meaning = "") {
    journal_.emplace(&roster_, "rows", input_.saved_keys(), columns, std::move(meaning));
  }
  RowJournal& journal() { return *journal_; }

 private:
  // Each slot's state is blank at first, and again after clear().
  virtual void resize(size_t slots) = 0;
  virtual void clear(uint32_t slot) = 0;
  virtual size_t bytes() const = 0;
  // A delete may be of a row that the TTL has dropped.
  virtual void apply(const Batch& rows, Ids slots) = 0;
  // Adds to changes(). May throw RowError.
  virtual void give(Ids slots) = 0;
  // After give(): the key need not be remembered.
  virtual bool is_blank(uint32_t slot) const = 0;

  // What is saved with each key, and how. restore_own() takes rows of the first table.
  virtual StateColumns own_columns() const { return {}; }
  virtual void save_own(Ids /*slots*/, Arena& /*arena*/, std::vector<Column>& /*columns*/) {}
  virtual void restore_own(const Batch& /*rows*/, Ids /*slots*/) {}
  // Takes rows of the journal's table.
  virtual void restore_rows(const Batch& rows) = 0;

  bool give_some();
  bool expire_some(EventTime now);
  void drop(uint32_t slot);

  const char* hint_;
  KeyedRows input_;
  KeyRoster roster_;
  std::optional<RowJournal> journal_;
  std::vector<bool> is_touched_;  // For each slot: since it last gave its changes.
  // Each of these two may also list slots that are no longer touched.
  GrowingArray<uint32_t> touched_;
  GrowingArray<uint32_t> due_;
  size_t next_due_ = 0;
  std::vector<uint32_t> expiring_;
  std::vector<uint32_t> slots_;
  ChangeBuffer changes_;
  expr::Projection select_;
};

// For StateHolder::state_hint().
const char* updating_hint(bool has_keys, bool has_ttl);

}  // namespace swell
