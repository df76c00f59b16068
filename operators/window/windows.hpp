// Gathers rows into groups and windows, and gives each group's results when its window closes.
#pragma once

#include "expr/aggregates/states.hpp"
#include "operators/state/key_table.hpp"
#include "operators/state/state_tables.hpp"
#include "operators/state/unsaved.hpp"
#include "operators/window/window.hpp"

namespace swell {

struct Grouping {
  std::vector<Layout> keys;
  States blank;
  bool timed = false;
  Phase phase = Phase::whole;
  // For the tables of its state:
  StateColumns key_columns = {};
  std::string meaning = {};
};

struct Bounds {
  EventTime start;
  EventTime end;
};

class Windows : public Saveable {
 public:
  // A result has the start and the end, the keys, one column for each aggregate, and the times.
  static constexpr size_t first_key_column = 2;

  explicit Windows(Grouping grouping) : grouping_(std::move(grouping)) {}

  // A row before this has missed its window.
  virtual EventTime open_from() const = 0;
  // Its columns are the keys, then what the aggregates read, and then any times.
  virtual void add(const Batch& rows) = 0;
  // The next piece of the results that are due, which has no rows if there are none. Throws
  // RowError.
  virtual Batch take(EventTime now) = 0;
  // As AdvancingOperator::flush().
  virtual void flush() {}

  virtual size_t bytes() const = 0;
  // As StateHolder::on_growth().
  void on_growth(std::function<void()> recount) { recount_ = std::move(recount); }

 protected:
  const Grouping& grouping() const { return grouping_; }
  void recount() const { recount_(); }
  void accumulate(States& states, Ids groups, const Batch& rows) const;
  // A map of the keys, some `numbers` of which the first is a part of the identity, and the states.
  StateTable table_of_states(const char* name, const StateColumns& numbers) const {
    return keyed_table(name, StateTable::Kind::map, grouping_.key_columns,
                       numbers + columns_of(grouping_.blank), grouping_.meaning, 1);
  }
  // A row for each of `keys`, `groups` and `bounds`.
  Batch results(const KeyTable& table, Ids keys, const States& states, Ids groups,
                std::span<const Bounds> bounds);

 private:
  Grouping grouping_;
  std::function<void()> recount_ = [] {};
  Arena arena_;
};

// Only sliced windows have partial and final phases.
std::unique_ptr<Windows> make_sliced_windows(const Window& window, Grouping grouping);
std::unique_ptr<Windows> make_session_windows(const Window& window, Grouping grouping);
std::unique_ptr<Windows> make_count_windows(const Window& window, Grouping grouping);

}  // namespace swell
