// Windows of so many of a group's rows. Each group has a list of slices, one to a slot, and a
// window is merged from the first of them.
#include <deque>

#include "operators/window/slicing.hpp"
#include "operators/window/windows.hpp"

namespace swell {
namespace {

constexpr size_t merges_per_piece = size_t{1} << 16;

class CountWindows final : public Windows {
 public:
  CountWindows(const Window& window, Grouping given)
      : Windows(std::move(given)),
        every_(window.every),
        slicing_(window.size, window.every),
        keys_(grouping().keys),
        slots_(grouping().blank),
        erased_{Erasures(grouping().keys), Erasures(grouping().keys)} {}

  EventTime open_from() const override { return min_time; }
  size_t bytes() const override {
    return keys_.bytes() + slots_.bytes() + groups_.bytes() + next_.bytes() + starts_.bytes();
  }

  void add(const Batch& rows) override {
    keys_.insert(rows.columns, rows.rows, ids_);
    groups_.resize(keys_.size(), {.window_end = slicing_.end_of(0)});
    unsaved_.add(ids_, keys_.size());
    for (size_t i = 0; i < ids_.size(); ++i) {
      Group& group = groups_[ids_[i]];
      if (group.rows == group.slice_end) begin_slice(group);
      if (++group.rows == group.window_end) {
        full_.push_back({ids_[i], grouping().timed ? times_of(rows)[rows.rows[i]] : 0});
        group.window_end += every_;
      }
      ids_[i] = group.in_gap ? unused_ : group.last;
    }
    accumulate(slots_.states(), ids_, rows);
    slots_.states().clear(unused_);
  }

  Batch take(EventTime /*now*/) override {
    if (full_.empty()) {
      forget_idle_keys();
      return {};
    }
    std::vector<uint32_t> keys;
    std::vector<Bounds> bounds;
    std::vector<uint32_t> into;
    std::vector<uint32_t> from;
    std::vector<uint32_t> spent;
    const size_t slot_bytes = slots_.bytes() / slots_.end();
    for (size_t text = 0; !full_.empty() && keys.size() < rows_per_piece &&
                          from.size() < merges_per_piece && text < bytes_per_piece;
         full_.pop_front()) {
      const auto [key, time] = full_.front();
      uint32_t slot = groups_[key].first;
      for (int64_t i = 0; i < slicing_.slices_per_window(); ++i, slot = next_[slot]) {
        into.push_back(static_cast<uint32_t>(keys.size()));
        from.push_back(slot);
        if (i >= slicing_.slices_per_step()) continue;
        spent.push_back(slot);
        if (starts_[slot] < groups_[key].saved_rows)
          erased_[slices_table].add(keys_.keys(), key, starts_[slot]);
        groups_[key].first = next_[slot];
      }
      keys.push_back(key);
      bounds.push_back({time, time + 1});
      text += keys_.keys().text_bytes(key) +
              slot_bytes * static_cast<size_t>(slicing_.slices_per_window());
    }

    States merged = grouping().blank;
    merged.resize(keys.size());
    merged.merge(into, slots_.states(), from);
    for (const uint32_t slot : spent) slots_.give_back(slot);
    number_from(0, keys.size(), ids_);
    return results(keys_, keys, merged, ids_, bounds);
  }

  bool outlasts_end() const override { return true; }

  std::vector<StateTable> state_tables() const override {
    return {table_of_states("slices", number_columns({"first row"})),
            keyed_table("counts", StateTable::Kind::map, grouping().key_columns,
                        number_columns({"rows"}))};
  }

  void restore(size_t table, const Batch& rows) override {
    const size_t number = grouping().keys.size();
    keys_.insert(rows.columns, rows.rows, ids_);
    groups_.resize(keys_.size());
    for (size_t i = 0; i < ids_.size(); ++i) {
      if (table == counts_table) groups_[ids_[i]].rows = number_at(rows, number, i);
      if (table == slices_table) ids_[i] = add_slice(groups_[ids_[i]], number_at(rows, number, i));
    }
    if (table == slices_table)
      slots_.states().absorb(ids_, rows.columns.subspan(number + 1), rows.rows);
  }

  void resume(const Marks& /*marks*/) override {
    for (Group& group : groups_) {
      const Slice last = slicing_.slice_at(group.rows - 1);
      group.saved_rows = group.rows;
      group.slice_end = last.end;
      group.in_gap = slicing_.is_in_gap(last.index);
      group.window_end = slicing_.end_of(
          std::max<int64_t>(floor_divide(group.rows - slicing_.end_of(0), every_) + 1, 0));
    }
    unsaved_.start();
  }

  // Only a group's last slice can change, so its slices are saved and restored in their order.
  void save(StateWriter& out) override {
    for (const size_t table : {slices_table, counts_table}) erased_[table].save(out, table);
    unsaved_.take([&](Ids keys) {
      Arena arena;
      std::vector<uint32_t> owners;
      std::vector<uint32_t> slots;
      for (const uint32_t key : keys) {
        const int64_t saved_rows = std::exchange(groups_[key].saved_rows, groups_[key].rows);
        for (uint32_t slot = groups_[key].first; slot != no_row; slot = next_[slot]) {
          if (slicing_.slice_at(starts_[slot]).end <= saved_rows) continue;
          owners.push_back(key);
          slots.push_back(slot);
          if (slots.size() == rows_per_piece)
            save_slices(std::exchange(owners, {}), std::exchange(slots, {}), out);
        }
      }
      save_slices(owners, slots, out);
      std::vector<Column> columns = keys_.keys().columns_of(keys, arena);
      columns.push_back(
          number_column(keys, arena, [this](uint32_t key) { return groups_[key].rows; }));
      out.put(counts_table, columns, all_of(keys));
    });
  }

 private:
  static constexpr size_t slices_table = 0;
  static constexpr size_t counts_table = 1;

  struct Group {
    int64_t rows = 0;
    int64_t slice_end = 0;   // The end of the group's last slice.
    int64_t window_end = 0;  // The end of the next window to be full.
    int64_t saved_rows = 0;
    uint32_t first = no_row;
    uint32_t last = no_row;
    bool in_gap = false;
  };

  struct Full {
    uint32_t key;
    EventTime time;  // The time of the window's last row.
  };

  void begin_slice(Group& group) {
    const Slice slice = slicing_.slice_at(group.rows);
    group.slice_end = slice.end;
    group.in_gap = slicing_.is_in_gap(slice.index);
    if (!group.in_gap) add_slice(group, slice.start);
  }

  uint32_t add_slice(Group& group, int64_t start) {
    const uint32_t slot = slots_.take();
    next_.resize(slots_.end());
    starts_.resize(slots_.end());
    next_[slot] = no_row;
    starts_[slot] = start;
    (group.first == no_row ? group.first : next_[group.last]) = slot;
    return group.last = slot;
  }

  void save_slices(Ids keys, Ids slots, StateWriter& out) {
    Arena arena;
    std::vector<Column> columns = keys_.keys().columns_of(keys, arena);
    columns.push_back(number_column(slots, arena, [this](uint32_t slot) { return starts_[slot]; }));
    slots_.states().save(slots, arena, columns);
    out.put(slices_table, columns, all_of(slots));
  }

  // One that is between two windows is as good as new.
  void forget_idle_keys() {
    if (keys_.size() < 2 * keys_kept_ + 1024) return;
    GrowingArray<uint32_t> kept;
    for (uint32_t key = 0; key < groups_.size(); ++key) {
      if (groups_[key].first == no_row && groups_[key].rows % every_ == 0) {
        if (groups_[key].saved_rows > 0) erased_[counts_table].add(keys_.keys(), key);
        continue;
      }
      groups_[kept.size()] = groups_[key];
      kept.push_back(key);
    }
    if (kept.size() < groups_.size()) keys_.retain(kept);
    unsaved_.retain(kept);
    groups_.resize(kept.size());
    keys_kept_ = kept.size();
  }

  int64_t every_;
  Slicing slicing_;
  KeyTable keys_;
  GrowingArray<Group> groups_;  // For each key.
  Slots slots_;
  uint32_t unused_ = slots_.take();  // Takes the rows that are in no window.
  GrowingArray<uint32_t> next_;      // For each slot.
  GrowingArray<int64_t> starts_;     // For each slot.
  std::deque<Full> full_;
  Unsaved unsaved_;  // The keys that have changed since the last save.
  std::array<Erasures, 2> erased_;
  size_t keys_kept_ = 0;  // When some were last forgotten.
  std::vector<uint32_t> ids_;
};

}  // namespace

std::unique_ptr<Windows> make_count_windows(const Window& window, Grouping grouping) {
  return std::make_unique<CountWindows>(window, std::move(grouping));
}

}  // namespace swell
