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
        slots_(grouping().blank) {}

  EventTime open_from() const override { return min_time; }
  size_t bytes() const override {
    return keys_.bytes() + slots_.bytes() + groups_.bytes() + next_.bytes();
  }

  void add(const Batch& rows) override {
    keys_.insert(rows.columns, rows.rows, ids_);
    groups_.resize(keys_.size(), {.window_end = slicing_.end_of(0)});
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

 private:
  struct Group {
    int64_t rows = 0;
    int64_t slice_end = 0;   // Of its last slice.
    int64_t window_end = 0;  // Of the next to be full.
    uint32_t first = no_row;
    uint32_t last = no_row;
    bool in_gap = false;
  };

  struct Full {
    uint32_t key;
    EventTime time;  // Of its last row.
  };

  void begin_slice(Group& group) {
    const Slice slice = slicing_.slice_at(group.rows);
    group.slice_end = slice.end;
    group.in_gap = slicing_.is_in_gap(slice.index);
    if (group.in_gap) return;
    const uint32_t slot = slots_.take();
    next_.resize(slots_.end());
    next_[slot] = no_row;
    (group.first == no_row ? group.first : next_[group.last]) = slot;
    group.last = slot;
  }

  // One that is between two windows is as good as new.
  void forget_idle_keys() {
    if (keys_.size() < 2 * keys_kept_ + 1024) return;
    GrowingArray<uint32_t> kept;
    for (uint32_t key = 0; key < groups_.size(); ++key) {
      if (groups_[key].first == no_row && groups_[key].rows % every_ == 0) continue;
      groups_[kept.size()] = groups_[key];
      kept.push_back(key);
    }
    if (kept.size() < groups_.size()) keys_.retain(kept);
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
  std::deque<Full> full_;
  size_t keys_kept_ = 0;  // When some were last forgotten.
  std::vector<uint32_t> ids_;
};

}  // namespace

std::unique_ptr<Windows> make_count_windows(const Window& window, Grouping grouping) {
  return std::make_unique<CountWindows>(window, std::move(grouping));
}

}  // namespace swell
