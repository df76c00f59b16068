#include "operators/sort.hpp"

#include <set>

#include "data/keys.hpp"
#include "engine/graph/stateful_operator.hpp"
#include "expr/run/projection.hpp"
#include "operators/state/row_store.hpp"
#include "operators/state/timing.hpp"

namespace swell {
namespace {

class Sort final : public StatefulOperator {
 public:
  explicit Sort(const SortSpec& spec)
      : by_time_(spec.by.values.empty()),
        slack_(spec.slack),
        values_(by_time_ ? expr::BoundExpressions{expr::BoundExpression::column(
                               spec.input, spec.input.width() - 1)}
                         : spec.by.values),
        keys_(by_time_ ? std::vector<SortKey>{{0, TypeId::timestamp}} : spec.by.keys_from(0)),
        fields_(spec.input.fields.size()),
        holds_time_back_(spec.input.is_timed() && slack_),
        rows_(spec.input.layouts()) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    const auto [timely, late] = sift(batch, released_time_, arena_);
    uint32_t row = rows_.size();
    values_.for_each(timely, [&, &timely = timely](const Batch& values) {
      // By now every key of the batch has been computed, so no fault can follow.
      if (row == rows_.size()) rows_.append(timely.columns, timely.rows);
      for (uint32_t i = 0; i < values.size(); ++i) {
        HeldRow held{{}, row++};
        append_sort_key(held.key, keys_, values.columns, values.rows[i]);
        hold(std::move(held));
      }
    });
    if (late.size() > 0) output.emit(late_port, late.first_columns(fields_));
  }

  Progress advance(EventTime now, Output& output) override {
    if (given_ == released_.size()) {
      released_.clear();
      given_ = 0;
      if (takes_all() && now == max_time) release_all();
      while (!heap_.empty() && released_.size() < rows_per_piece &&
             (by_time_ ? time_of(heap_[0].row) <= now : now == max_time))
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
    if (takes_all() && now != max_time) return min_time;
    return times_.empty() ? now : std::min(now, *times_.begin());
  }

  size_t state_bytes() const override {
    constexpr size_t per_tree_node = 48;
    return rows_.bytes() + key_bytes_ + sizeof(HeldRow) * heap_.size() +
           per_tree_node * times_.size();
  }

  const char* state_hint() const override {
    return by_time_ ? "give the source a shorter time.delay"
           : slack_ ? "give it less `slack`"
                    : "filter the rows first, or keep the first few with `top`";
  }

 private:
  struct HeldRow {
    std::string key;
    uint32_t row;  // Row numbers rise in the order of arrival.

    auto operator<=>(const HeldRow&) const = default;
  };

  bool takes_all() const { return !by_time_ && !slack_; }
  EventTime time_of(uint32_t row) const { return rows_.word(rows_.width() - 1, row); }

  void hold(HeldRow held) {
    key_bytes_ += held.key.size();
    if (holds_time_back_) times_.insert(time_of(held.row));
    heap_.push_back(std::move(held));
    if (takes_all()) return;
    std::ranges::push_heap(heap_, std::greater());
    if (slack_ && heap_.size() > *slack_) release_least();
  }

  void release_all() {
    std::ranges::sort(heap_);
    for (const HeldRow& held : std::exchange(heap_, {})) released_.push_back(held.row);
    key_bytes_ = 0;
  }

  void release_least() {
    std::ranges::pop_heap(heap_, std::greater());
    const uint32_t row = released_.emplace_back(heap_.back().row);
    key_bytes_ -= heap_.back().key.size();
    heap_.pop_back();
    if (by_time_) released_time_ = time_of(row);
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

  bool by_time_;
  std::optional<uint64_t> slack_;
  expr::Projection values_;
  std::vector<SortKey> keys_;  // Of the values.
  size_t fields_;
  bool holds_time_back_;  // The watermark may not pass a row that is held.

  RowStore rows_;
  std::vector<HeldRow> heap_;  // In no order, if it takes all the rows.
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
