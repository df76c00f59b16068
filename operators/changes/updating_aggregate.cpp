#include <deque>

#include "operators/changes/keyed_changes.hpp"
#include "operators/changes/row_bags.hpp"

namespace swell {
namespace {

class UpdatingAggregate final : public KeyedChanges {
 public:
  UpdatingAggregate(const KeyedInput& input, const std::vector<BoundAggregate>& aggregates,
                    const MadeRows& made)
      : KeyedChanges(input, arguments_of(aggregates), made),
        has_keys_(!input.keys.empty()),
        layouts_(made.schema.visible().layouts()),
        states_(make_states(aggregates, input.keys.size())) {
    if (has_keys_ && input.ttl && input.schema.has_changes()) {
      members_.emplace(/*is_indexed=*/true);
      member_layouts_ = layouts_of(arguments_of(aggregates));
      keep_journal(columns_of("the argument", arguments_of(aggregates), input.schema),
                   std::to_string(member_layouts_.size()) + " arguments");
    }
    // With no keys, there is a result even for no rows.
    if (!has_keys_) touch({{}, Selection::all(1), 0, {}});
  }

 private:
  // The rows of a batch that have one sign.
  struct Signed {
    std::vector<uint32_t> slots;
    std::vector<uint32_t> rows;

    Batch of(const Batch& batch) const { return {batch.columns, Selection::of(rows), 0, {}}; }
  };

  void resize(size_t slots) override {
    states_.resize(slots);
    rows_.resize(slots);
    given_.resize(slots);
    if (members_) members_->resize(slots);
  }

  void clear(uint32_t slot) override {
    states_.clear(slot);
    rows_[slot] = 0;
    if (members_) {
      journal().remove_all(slot, *members_);
      members_->clear(slot);
    }
    given_bytes_ -= heap_cost(given_[slot]);
    std::string().swap(given_[slot]);
  }

  size_t bytes() const override {
    return states_.bytes() + rows_.bytes() + given_.size() * sizeof(std::string) + given_bytes_ +
           (members_ ? members_->bytes() : 0);
  }

  bool is_blank(uint32_t slot) const override { return has_keys_ && rows_[slot] == 0; }

  void apply(const Batch& rows, Ids slots) override {
    if (!input().has_changes()) {
      for (const uint32_t slot : slots) ++rows_[slot];
      return states_.add(slots, rows, input().is_timed() ? times_of(rows) : nullptr);
    }
    for (Signed* some : {&inserts_, &deletes_}) {
      some->slots.clear();
      some->rows.clear();
    }
    for (size_t i = 0; i < slots.size(); ++i) {
      const int64_t sign = input().sign_of(rows, i);
      if (members_ && !note_member(slots[i], rows, i, sign)) continue;
      rows_[slots[i]] += sign;
      Signed& some = sign > 0 ? inserts_ : deletes_;
      some.slots.push_back(slots[i]);
      some.rows.push_back(rows.rows[i]);
    }
    // The times are left out, since a delete's is not that of the row which it deletes.
    states_.add(inserts_.slots, inserts_.of(rows), nullptr);
    states_.retract(deletes_.slots, deletes_.of(rows), nullptr);
  }

  // False for the delete of a row that went when its key last expired.
  bool note_member(uint32_t slot, const Batch& rows, size_t place, int64_t sign) {
    pack_row(row_.erase(), member_layouts_, input().values_of(rows), rows.rows[place]);
    const bool is_known = members_->try_add(slot, row_, sign).has_value();
    members_->tidy(slot);
    if (is_known) journal().add(slot, row_, sign);
    return is_known;
  }

  StateColumns own_columns() const override {
    return number_columns({"rows"}) + columns_of(states_);
  }

  void save_own(Ids slots, Arena& arena, std::vector<Column>& columns) override {
    columns.push_back(number_column(slots, arena, [this](uint32_t slot) { return rows_[slot]; }));
    states_.save(slots, arena, columns);
  }

  void restore_own(const Batch& rows, Ids slots) override {
    const size_t first = input().saved_keys().size();
    for (size_t i = 0; i < slots.size(); ++i) rows_[slots[i]] = number_at(rows, first, i);
    states_.absorb(slots, rows.columns.subspan(first + 1), rows.rows);
  }

  void restore_rows(const Batch& saved) override {
    RowJournal::for_each_copy(saved, 0, saved.columns.size() - 1, input().hidden(),
                              [this](const Batch& rows) {
                                for (size_t i = 0; const uint32_t slot : touch(rows))
                                  note_member(slot, rows, i++, 1);
                              });
  }

  void give(Ids slots) override {
    arena_.clear();
    const auto keys = roster().keys_of(slots, arena_);
    columns_.assign(keys.begin(), keys.end());
    for (size_t i = 0; i < states_.count(); ++i)
      columns_.push_back(states_.results(i, slots, arena_));

    for (size_t i = 0; i < slots.size(); ++i) {
      std::string& given = given_[slots[i]];
      row_.clear();
      // The first byte tells a row of no bytes from no row.
      if (!is_blank(slots[i])) pack_row(row_ = "+", layouts_, columns_, i);
      if (row_ == given) continue;
      if (!given.empty()) changes().add(-1, Text(given).substr(1));
      if (!row_.empty()) changes().add(1, Text(row_).substr(1));
      given_bytes_ -= heap_cost(given);
      given_bytes_ += heap_cost(given = row_);
    }
  }

  bool has_keys_;
  std::vector<Layout> layouts_;
  // For each slot:
  States states_;
  GrowingArray<int64_t> rows_;
  std::deque<std::string> given_;
  size_t given_bytes_ = 0;
  std::optional<RowBags> members_;  // The arguments of its rows, if a delete may outlive those.
  std::vector<Layout> member_layouts_;

  Signed inserts_;
  Signed deletes_;
  std::vector<Column> columns_;
  std::string row_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_updating_aggregate(const KeyedInput& input,
                                                  const std::vector<BoundAggregate>& aggregates,
                                                  const MadeRows& made) {
  return std::make_unique<UpdatingAggregate>(input, aggregates, made);
}

}  // namespace swell
