// A session is a run of a group's rows with less than the gap between any two neighbours. Each has
// a slot, and a row that bridges two merges them.
#include <map>

#include "operators/state/time_queue.hpp"
#include "operators/window/windows.hpp"

namespace swell {
namespace {

class SessionWindows final : public Windows {
 public:
  SessionWindows(Duration gap, Grouping given)
      : Windows(std::move(given)),
        gap_(gap),
        keys_(grouping().keys),
        slots_(grouping().blank),
        erased_(grouping().keys) {}

  EventTime open_from() const override { return open_from_; }
  size_t bytes() const override {
    constexpr size_t per_tree_node = 64;
    return keys_.bytes() + newest_.bytes() + slots_.bytes() + sessions_.bytes() + by_end_.bytes() +
           per_tree_node * by_start_.size();
  }

  void add(const Batch& rows) override {
    keys_.insert(rows.columns, rows.rows, ids_);
    newest_.resize(keys_.size(), no_row);
    for (size_t i = 0; i < ids_.size(); ++i) {
      ids_[i] = place(ids_[i], times_of(rows)[rows.rows[i]]);
      ++sessions_[ids_[i]].rows;
    }
    for (uint32_t& slot : ids_) {
      while (sessions_[slot].merged_into != no_row) slot = sessions_[slot].merged_into;
    }
    accumulate(slots_.states(), ids_, rows);
    unsaved_.add(ids_, slots_.end());
  }

  Batch take(EventTime now) override {
    open_from_ = std::max(open_from_, shifted(now, Duration(1) - gap_));
    ids_.clear();
    closed_keys_.clear();
    bounds_.clear();
    const size_t state_bytes = slots_.bytes() / (by_start_.size() + 1);
    for (size_t text = 0; !by_end_.empty() && by_end_.next_time() <= now &&
                          ids_.size() < rows_per_piece && text < bytes_per_piece;) {
      const auto [end, slot] = by_end_.pop();
      const Session& session = sessions_[slot];
      if (session.merged_into != no_row) {
        slots_.give_back(slot);
      } else if (session.bounds.end > end) {
        by_end_.push(session.bounds.end, slot);
      } else {
        close(slot);
        text += keys_.keys().text_bytes(session.key) + state_bytes;
      }
    }
    if (ids_.empty()) {
      forget_idle_keys();
      return {};
    }
    Batch batch = results(keys_, closed_keys_, slots_.states(), ids_, bounds_);
    for (const uint32_t slot : ids_) slots_.give_back(slot);
    return batch;
  }

  std::vector<StateTable> state_tables() const override {
    return {table_of_states("sessions", number_columns({"start", "end", "rows"}))};
  }

  void restore(size_t /*table*/, const Batch& rows) override {
    const size_t start = grouping().keys.size();
    keys_.insert(rows.columns, rows.rows, ids_);
    newest_.resize(keys_.size(), no_row);
    for (size_t i = 0; i < ids_.size(); ++i) {
      uint32_t& newest = newest_[ids_[i]];
      ids_[i] = open(ids_[i], {number_at(rows, start, i), number_at(rows, start + 1, i)});
      Session& session = sessions_[ids_[i]];
      session.rows = static_cast<uint64_t>(number_at(rows, start + 2, i));
      session.is_saved = true;
      if (newest == no_row || sessions_[newest].bounds.start < session.bounds.start)
        newest = ids_[i];
    }
    slots_.states().absorb(ids_, rows.columns.subspan(start + 3), rows.rows);
  }

  void resume(const Marks& marks) override {
    open_from_ = marks.get("open from");
    unsaved_.start();
  }

  void save(StateWriter& out) override {
    out.mark("open from", open_from_);
    erased_.save(out, 0);
    unsaved_.take([&](Ids slots) {
      Arena arena;
      ids_.clear();
      for (const uint32_t slot : slots) {
        ids_.push_back(sessions_[slot].key);
        sessions_[slot].is_saved = true;
      }
      std::vector<Column> columns = keys_.keys().columns_of(ids_, arena);
      columns.push_back(number_column(
          slots, arena, [this](uint32_t slot) { return sessions_[slot].bounds.start; }));
      columns.push_back(number_column(
          slots, arena, [this](uint32_t slot) { return sessions_[slot].bounds.end; }));
      columns.push_back(
          number_column(slots, arena, [this](uint32_t slot) { return sessions_[slot].rows; }));
      slots_.states().save(slots, arena, columns);
      out.put(0, columns, all_of(slots));
    });
  }

 private:
  struct Session {
    uint32_t key;
    Bounds bounds;
    uint32_t merged_into = no_row;
    uint64_t rows = 0;
    bool is_saved = false;  // Under its key and its start.
  };

  using ByStart = std::map<std::pair<uint32_t, EventTime>, uint32_t>;

  // The session is to go, or to have another start.
  void unsave(uint32_t slot) {
    Session& session = sessions_[slot];
    if (std::exchange(session.is_saved, false))
      erased_.add(keys_.keys(), session.key, session.bounds.start);
    unsaved_.remove(slot);
  }

  // Gives the slot of the session that the row is in.
  uint32_t place(uint32_t key, EventTime time) {
    const EventTime end = shifted(time, gap_);
    if (const uint32_t slot = newest_[key]; slot != no_row &&
                                            time >= sessions_[slot].bounds.start &&
                                            time < sessions_[slot].bounds.end) {
      sessions_[slot].bounds.end = std::max(sessions_[slot].bounds.end, end);
      return slot;
    }

    const auto after = by_start_.upper_bound({key, time});
    const auto slot_at = [&](auto entry) {
      return entry != by_start_.end() && entry->first.first == key ? entry->second : no_row;
    };
    const uint32_t before = after == by_start_.begin() ? no_row : slot_at(std::prev(after));
    const uint32_t next = slot_at(after);
    const bool joins_before = before != no_row && time < sessions_[before].bounds.end;
    const bool joins_next = next != no_row && sessions_[next].bounds.start < end;
    if (joins_next && !joins_before) {
      unsave(next);
      auto entry = by_start_.extract(after);
      entry.key().second = sessions_[next].bounds.start = time;
      by_start_.insert(std::move(entry));
      return next;
    }
    if (joins_next) return bridge(std::prev(after), after);
    const uint32_t slot = joins_before ? before : open(key, {time, end});
    sessions_[slot].bounds.end = std::max(sessions_[slot].bounds.end, end);
    if (next == no_row) newest_[key] = slot;
    return slot;
  }

  // The smaller goes into the larger, so that no row is copied often.
  uint32_t bridge(ByStart::iterator earlier, ByStart::iterator later) {
    const Bounds bounds{sessions_[earlier->second].bounds.start,
                        sessions_[later->second].bounds.end};
    const auto [from, into] = std::minmax(
        {earlier->second, later->second},
        [this](uint32_t a, uint32_t b) { return sessions_[a].rows < sessions_[b].rows; });
    unsave(from);
    unsave(into);
    slots_.states().merge(std::array{into}, slots_.states(), std::array{from});
    slots_.states().clear(from);
    sessions_[from].merged_into = into;
    sessions_[into].bounds = bounds;
    sessions_[into].rows += sessions_[from].rows;
    if (uint32_t& newest = newest_[later->first.first]; newest == later->second) newest = into;
    by_start_.erase(later);
    return earlier->second = into;
  }

  uint32_t open(uint32_t key, Bounds bounds) {
    const uint32_t slot = slots_.take();
    sessions_.resize(slots_.end());
    sessions_[slot] = {key, bounds};
    by_start_[{key, bounds.start}] = slot;
    by_end_.push(bounds.end, slot);
    return slot;
  }

  void close(uint32_t slot) {
    unsave(slot);
    const auto& [key, bounds, merged_into, rows, is_saved] = sessions_[slot];
    ids_.push_back(slot);
    closed_keys_.push_back(key);
    bounds_.push_back(bounds);
    by_start_.erase({key, bounds.start});
    if (newest_[key] == slot) newest_[key] = no_row;
    open_from_ = std::max(open_from_, bounds.end);
  }

  // A key's newest session is the last to close, so one with none has none at all.
  void forget_idle_keys() {
    if (keys_.size() < 2 * by_start_.size() + 1024) return;
    GrowingArray<uint32_t> kept;
    ByStart renumbered;
    while (!by_start_.empty()) {
      auto entry = by_start_.extract(by_start_.begin());
      uint32_t& key = entry.key().first;
      if (kept.empty() || kept.back() != key) kept.push_back(key);
      key = sessions_[entry.mapped()].key = static_cast<uint32_t>(kept.size() - 1);
      renumbered.insert(renumbered.end(), std::move(entry));
    }
    by_start_ = std::move(renumbered);
    keys_.retain(kept);
    newest_.resize(newest_.size() - std::ranges::remove(newest_, no_row).size());
  }

  Duration gap_;
  EventTime open_from_ = min_time;
  KeyTable keys_;
  GrowingArray<uint32_t> newest_;  // For each key, the slot of its last session.
  Slots slots_;
  GrowingArray<Session> sessions_;  // For each slot.
  ByStart by_start_;                // And first by key.
  // Each slot that is in use, once, at no later than its end.
  TimeQueue by_end_;
  Unsaved unsaved_;  // The slots that have changed since the last save.
  Erasures erased_;

  // Kept only for their capacity.
  std::vector<uint32_t> ids_;
  std::vector<uint32_t> closed_keys_;
  std::vector<Bounds> bounds_;
};

}  // namespace

std::unique_ptr<Windows> make_session_windows(const Window& window, Grouping grouping) {
  return std::make_unique<SessionWindows>(Duration(window.size), std::move(grouping));
}

}  // namespace swell
