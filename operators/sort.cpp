#include "operators/sort.hpp"

#include <set>

#include "engine/graph/stateful_operator.hpp"
#include "operators/state/keys.hpp"
#include "operators/state/row_store.hpp"
#include "operators/state/timing.hpp"

namespace swell {
namespace {

class Sort final : public StatefulOperator {
 public:
  explicit Sort(const SortSpec& spec)
      : by_(spec.by),
        slack_(spec.slack),
        fields_(spec.input.fields.size()),
        holds_time_back_(spec.input.is_timed() && !by_time()),
        rows_(spec.input.layouts()) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    const auto [timely, late] = sift(batch, released_time_, arena_);
    if (late.size() > 0) output.emit(late_port, late.first_columns(fields_));
    if (timely.size() == 0) return;
    const uint32_t first = rows_.size();
    rows_.append(timely.columns, timely.rows);
    for (uint32_t i = 0; i < timely.size(); ++i) {
      HeldRow& held = heap_.emplace_back(HeldRow{{}, first + i});
      for (const size_t column : by_)
        append_sort_key(timely.columns[column], timely.rows[i], Nulls::greatest, held.key);
      key_bytes_ += held.key.size();
      if (holds_time_back_) times_.insert(time_of(held.row));
      std::ranges::push_heap(heap_, std::greater());
      if (!by_time() && heap_.size() > *slack_) release_least();
    }
  }

  Progress advance(EventTime now, Output& output) override {
    if (given_ == released_.size()) {
      released_.clear();
      given_ = 0;
      while (!heap_.empty() && released_.size() < rows_per_piece &&
             (by_time() ? time_of(heap_[0].row) <= now : now == max_time))
        release_least();
    }
    if (released_.empty()) {
      tidy();
      return Progress::done;
    }
    const Ids rest = Ids(released_).subspan(given_);
    const Ids piece = rest.first(rows_.piece_of(rest));
    given_ += piece.size();
    const auto columns = rows_.take(piece, arena_);
    output.emit(0, arena_.seal(columns, Selection::all(static_cast<uint32_t>(piece.size()))));
    return Progress::more;
  }

  EventTime watermark(EventTime now) const override {
    return times_.empty() ? now : std::min(now, *times_.begin());
  }

  size_t state_bytes() const override {
    constexpr size_t per_tree_node = 48;
    return rows_.bytes() + key_bytes_ + sizeof(HeldRow) * heap_.size() +
           per_tree_node * times_.size();
  }

  const char* state_hint() const override {
    return by_time() ? "give the source a shorter time.delay" : "give it less `slack`";
  }

 private:
  struct HeldRow {
    std::string key;
    uint32_t row;  // Row numbers rise in the order of arrival.

    auto operator<=>(const HeldRow&) const = default;
  };

  bool by_time() const { return !slack_; }
  EventTime time_of(uint32_t row) const { return rows_.word(rows_.width() - 1, row); }

  void release_least() {
    std::ranges::pop_heap(heap_, std::greater());
    const uint32_t row = released_.emplace_back(heap_.back().row);
    key_bytes_ -= heap_.back().key.size();
    heap_.pop_back();
    if (by_time()) released_time_ = time_of(row);
    if (holds_time_back_) times_.erase(times_.find(time_of(row)));
  }

  void tidy() {
    if (heap_.size() == rows_.size() || 2 * heap_.size() > rows_.size()) return;
    std::vector<uint32_t> kept;
    kept.reserve(heap_.size());
    for (const HeldRow& held : heap_) kept.push_back(held.row);
    std::ranges::sort(kept);
    for (HeldRow& held : heap_)
      held.row = static_cast<uint32_t>(std::ranges::lower_bound(kept, held.row) - kept.begin());
    rows_.retain(kept);
  }

  std::vector<size_t> by_;
  std::optional<uint64_t> slack_;
  size_t fields_;
  bool holds_time_back_;  // The watermark may not pass a row that is held.

  RowStore rows_;
  std::vector<HeldRow> heap_;
  size_t key_bytes_ = 0;
  std::multiset<EventTime> times_;  // Of the heap's rows, if it holds time back.

  std::vector<uint32_t> released_;
  size_t given_ = 0;  // How many of the released rows have been emitted.
  EventTime released_time_ = min_time;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_sort(const SortSpec& spec) { return std::make_unique<Sort>(spec); }

}  // namespace swell
