#include <fmt/format.h>

#include "operators/changes/sorted_changes.hpp"

namespace swell {
namespace {

// If its input has changes it keeps every row, since any may come to rank. Otherwise it keeps only
// the first.
class UpdatingTop final : public SortedChanges {
 public:
  UpdatingTop(const KeyedInput& input, const Ordering& by, KeptRanks ranks, const MadeRows& made)
      : SortedChanges(input, by, made,
                      fmt::format("the ranks {} to {}{}", ranks.skipped + 1, ranks.last,
                                  ranks.keeps_ties ? " with ties" : "")),
        ranks_(ranks),
        row_ttl_(input.keys.empty() && input.schema.has_changes() ? input.ttl : std::nullopt),
        gives_rank_(made.schema.fields.size() > input.schema.fields.size()) {}

  uint64_t expired_keys() const override { return SortedChanges::expired_keys() + expired_rows_; }

 private:
  struct Standing {
    const SortedRow* bar = nullptr;  // With no changes in the input: the last row of a full top.
    size_t given = 0;                // How many rows are.
    size_t kept = 0;                 // At the last walk.
    bool has_changed = false;
  };

  void resize(size_t slots) override {
    SortedChanges::resize(slots);
    standings_.resize(slots);
  }

  void clear(uint32_t slot) override {
    SortedChanges::clear(slot);
    standings_[slot] = {};
  }

  size_t bytes() const override { return SortedChanges::bytes() + standings_.bytes(); }

  bool admits(uint32_t slot, Text key) const override {
    const SortedRow* bar = standings_[slot].bar;
    return !bar || (ranks_.keeps_ties ? key <= bar->key() : key < bar->key());
  }

  void on_change(uint32_t slot, Row row) override {
    standings_[slot].has_changed = true;
    if (row->is_deleted && !row->is_given) {
      erase(slot, row);
    } else if (!input().has_changes() && rows_of(slot).size() > 2 * standings_[slot].kept + 8) {
      walk(slot, [](const SortedRow&, uint64_t) {});
    }
  }

  void give(Ids slots) override {
    for (const uint32_t slot : slots) {
      if (!std::exchange(standings_[slot].has_changed, false)) continue;
      size_t given = 0;
      offered_.clear();
      walk(slot, [&](const SortedRow& row, uint64_t rank) {
        given += rank > 0 ? 1 : 0;
        if (rank > 0 && row.is_given && row.results == packed(rank)) return;
        withdraw(row);
        if (rank > 0) offered_.emplace_back(&row, rank);
      });
      for (const auto& [row, rank] : offered_) offer(*row, packed(rank));
      standings_[slot].given = given;
      if (row_ttl_ && rows_of(slot).size() > 2 * unexpired_rows_) expire_rows(slot);
    }
  }

  // The step before this one drops its keys without deleting their rows, which would pile up here.
  void expire_rows(uint32_t slot) {
    const Rows& rows = rows_of(slot);
    uint64_t number = 0;
    for (auto row = rows.begin(); row != rows.end();) {
      const bool expires = ++number > ranks_.last && !row->is_given &&
                           shifted(row->inserted, *row_ttl_) < input().latest();
      expired_rows_ += expires ? 1 : 0;
      row = expires ? erase(slot, row) : std::next(row);
    }
    unexpired_rows_ = rows.size();
  }

  // Calls `visit` with each row that is given or is to be, and its rank, which is 0 if it is not to
  // be. Then drops the row, if it is of no more use.
  void walk(uint32_t slot, const auto& visit) {
    const Rows& rows = rows_of(slot);
    Standing& standing = standings_[slot];
    const bool keeps_all = input().has_changes();
    const SortedRow* last = nullptr;
    uint64_t number = 0;
    uint64_t rank = 0;
    size_t unseen = standing.given;
    for (auto row = rows.begin();
         row != rows.end() && (rank <= ranks_.last || unseen > 0 || !keeps_all);) {
      if (!row->is_deleted && rank <= ranks_.last) {
        ++number;
        if (!ranks_.keeps_ties || !last || last->key() != row->key()) rank = number;
        if (rank <= ranks_.last) last = &*row;
      }
      const bool is_out = row->is_deleted || rank > ranks_.last;
      unseen -= row->is_given ? 1 : 0;
      visit(*row, is_out || number <= ranks_.skipped ? 0 : rank);
      const bool is_useless = !row->is_given && (keeps_all ? row->is_deleted : is_out);
      row = is_useless ? erase(slot, row) : std::next(row);
    }
    standing.bar = !keeps_all && number >= ranks_.last ? last : nullptr;
    standing.kept = rows.size();
  }

  Text packed(uint64_t rank) {
    rank_.clear();
    if (gives_rank_)
      pack_row(rank_, std::array{Layout::int64}, std::array{Column{Layout::int64, &rank}}, 0);
    return rank_;
  }

  KeptRanks ranks_;
  std::optional<Duration> row_ttl_;
  uint64_t expired_rows_ = 0;
  size_t unexpired_rows_ = 0;  // When some last expired.
  bool gives_rank_;
  GrowingArray<Standing> standings_;                            // For each slot.
  std::vector<std::pair<const SortedRow*, uint64_t>> offered_;  // After a key's deletes.
  std::string rank_;
};

}  // namespace

std::unique_ptr<Operator> make_updating_top(const KeyedInput& input, const Ordering& by,
                                            KeptRanks ranks, const MadeRows& made) {
  return std::make_unique<UpdatingTop>(input, by, ranks, made);
}

}  // namespace swell
