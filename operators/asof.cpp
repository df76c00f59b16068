#include "operators/asof.hpp"

#include "engine/graph/stateful_operator.hpp"
#include "operators/match/sided_rows.hpp"
#include "operators/state/key_table.hpp"
#include "operators/state/time_queue.hpp"

namespace swell {
namespace {

class AsOf final : public StatefulOperator, public Saveable {
 public:
  explicit AsOf(const AsOfSpec& spec)
      : keeps_unmatched_(spec.keeps_unmatched),
        strict_(spec.strict),
        select_(spec.select),
        as_late_{expr::Projection(spec.as_late[left_side]),
                 expr::Projection(spec.as_late[right_side])},
        rows_(spec.pairing),
        keys_(rows_.key_layouts()) {}

  void on_batch(Port side, const Batch& batch, Output& output) override {
    const auto [timely, late] = sift(batch, shifted(passed_, Duration(1)), arena_);
    const uint32_t first = rows_.of(side).size();
    rows_.add(side, timely);
    hold_from(side, first);
    as_late_[side].for_each(late, [&](Batch&& rows) { output.emit(late_port, std::move(rows)); });
  }

  Progress advance(EventTime now, Output& output) override {
    if (turn_ == turns_.size() && !take_due(now)) {
      tidy();
      return Progress::done;
    }
    pair_up();
    if (pairs_.size() > 0) select_.run_up_to_fault(rows_.gather(pairs_), output);
    return Progress::more;
  }

  size_t state_bytes() const override {
    return rows_.bytes() + waiting_[0].bytes() + waiting_[1].bytes() + keys_.bytes() +
           latest_.bytes();
  }
  const char* state_hint() const override {
    return "shorten the sources' time.delay, or divide its keys among several nodes";
  }

  std::vector<StateTable> state_tables() const override {
    const StateTable right = rows_.table(right_side, "rows that wait");
    const auto keys = right.columns.begin() + right.first_key;
    return {rows_.table(left_side, "rows that wait"), right,
            keyed_table("latest rows", StateTable::Kind::map, {keys, keys + right.keys},
                        right.columns)};
  }

  void restore(size_t table, const Batch& rows) override {
    RowStore& store = rows_.store(std::min(table, right_side));
    uint32_t row = store.size();
    store.append(rows.columns.last(store.width()), rows.rows);
    if (table != latest_table) return hold_from(table, row);
    keys_.insert(rows.columns, rows.rows, ids_);
    latest_.resize(keys_.size(), no_row);
    for (const uint32_t key : ids_) latest_[key] = row++;
  }

  void resume(const Marks& marks) override {
    passed_ = marks.get("passed");
    for (const Port side : {left_side, right_side}) rows_.store(side).take_unsaved();
    unsaved_.start();
  }

  void save(StateWriter& out) override {
    out.mark("passed", passed_);
    for (const Port side : {left_side, right_side}) {
      out.expire(side, shifted(passed_, Duration(1)));
      for_each_piece(
          rows_.of(side), rows_.store(side).take_unsaved(),
          [&](uint32_t row) { return rows_.time_of(side, row) > passed_; },
          [&](Ids rows) { put_rows(out, side, rows_.of(side), rows); });
    }
    unsaved_.take([&](Ids keys) {
      due_.clear();
      for (const uint32_t key : keys) due_.push_back(latest_[key]);
      std::vector<Column> columns = keys_.keys().columns_of(keys, arena_);
      std::ranges::copy(rows_.of(right_side).take(due_, arena_), std::back_inserter(columns));
      out.put(latest_table, columns, all_of(keys));
      arena_.clear();
    });
  }

 private:
  static constexpr size_t latest_table = 2;

  void hold_from(Port side, uint32_t first) {
    for (uint32_t row = first; row < rows_.of(side).size(); ++row)
      waiting_[side].push(rows_.time_of(side, row), row);
  }

  struct Turn {
    Port side;
    uint32_t row;
    uint32_t key = no_row;
  };

  // Makes turns of a piece of the rows before `now`. False if there are none.
  bool take_due(EventTime now) {
    turns_.clear();
    turn_ = 0;
    for (size_t bytes = 0; turns_.size() < rows_per_piece && bytes < bytes_per_piece;) {
      const EventTime left = waiting_[left_side].next_time();
      const EventTime right = waiting_[right_side].next_time();
      if (std::min(left, right) >= now) break;
      const Port side = right < left || (right == left && !strict_) ? right_side : left_side;
      const auto [time, row] = waiting_[side].pop();
      passed_ = time;
      turns_.push_back({side, row});
      bytes += rows_.bytes_of(side, row);
    }
    for (const Port side : {right_side, left_side}) find_keys(side);
    latest_.resize(keys_.size(), no_row);
    return !turns_.empty();
  }

  // Only right rows add keys.
  void find_keys(Port side) {
    due_.clear();
    for (const Turn& turn : turns_) {
      if (turn.side == side) due_.push_back(turn.row);
    }
    if (due_.empty()) return;
    const auto keys = rows_.keys(side, due_, arena_);
    const auto all = Selection::all(static_cast<uint32_t>(due_.size()));
    side == right_side ? keys_.insert(keys, all, ids_) : keys_.find(keys, all, ids_);
    for (size_t i = 0; Turn & turn : turns_) {
      if (turn.side != side) continue;
      if (have_values(keys, i)) turn.key = ids_[i];
      ++i;
    }
    arena_.clear();
  }

  void pair_up() {
    pairs_.clear();
    for (size_t bytes = 0; turn_ < turns_.size() && bytes < bytes_per_piece;) {
      const auto [side, row, key] = turns_[turn_++];
      if (side == right_side) {
        if (key == no_row) continue;
        latest_[key] = row;
        unsaved_.add(key);
        continue;
      }
      const uint32_t partner = key == no_row ? no_row : latest_[key];
      if (partner != no_row || keeps_unmatched_) pairs_.add(row, partner);
      if (partner != no_row) bytes += rows_.bytes_of(right_side, partner);
    }
  }

  void tidy() {
    for (const Port side : {left_side, right_side}) {
      const auto versions = std::span(latest_).first(side == right_side ? latest_.size() : 0);
      if (rows_.of(side).size() <= 2 * (waiting_[side].size() + versions.size())) continue;
      rows_.retain(side, renumber_used(rows_.of(side).size(), [&](const auto& visit) {
                     waiting_[side].for_each_id(visit);
                     for (uint32_t& row : versions) {
                       if (row != no_row) visit(row);
                     }
                   }));
    }
  }

  bool keeps_unmatched_;
  bool strict_;
  expr::Projection select_;
  std::array<expr::Projection, 2> as_late_;

  SidedRows rows_;
  std::array<TimeQueue, 2> waiting_;
  EventTime passed_ = min_time;  // The time of the last row to have had its turn.
  KeyTable keys_;
  GrowingArray<uint32_t> latest_;  // The right row of each key.

  Unsaved unsaved_;  // The keys that have changed since the last save.

  std::vector<Turn> turns_;
  size_t turn_ = 0;
  Pairs pairs_;
  std::vector<uint32_t> due_;
  std::vector<uint32_t> ids_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_asof(const AsOfSpec& spec) { return std::make_unique<AsOf>(spec); }

}  // namespace swell
