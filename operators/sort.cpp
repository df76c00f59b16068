#include "operators/sort.hpp"

#include <set>

#include "data/column_draft.hpp"
#include "data/keys.hpp"
#include "engine/graph/stateful_operator.hpp"
#include "expr/run/projection.hpp"
#include "operators/state/row_store.hpp"
#include "operators/state/state_tables.hpp"
#include "operators/state/timing.hpp"
#include "operators/state/unsaved.hpp"

namespace swell {
namespace {

class Sort final : public StatefulOperator, public Saveable {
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
        rows_(spec.input.layouts()),
        table_(keyed_table("rows", StateTable::Kind::log, {}, columns_of(spec.input),
                           by_time_ ? "the order of time"
                           : slack_ ? "a slack of " + std::to_string(*slack_)
                                    : "no slack")) {
    if (by_time_) table_.time = table_.columns.size() - 1;
  }

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    const auto [timely, late] = sift(batch, released_time_, arena_);
    keep(timely);
    if (late.size() > 0) output.emit(late_port, late.first_columns(fields_));
  }

  std::vector<StateTable> state_tables() const override { return {table_}; }
  void restore(size_t /*table*/, const Batch& rows) override { keep(rows); }

  void resume(const Marks& marks) override {
    released_time_ = marks.get("released");
    rows_.take_unsaved();
  }

  // Rows leave a sort with slack in any order, but it holds few.
  void save(StateWriter& out) override {
    out.mark("released", released_time_);
    out.expire(0, shifted(released_time_, Duration(1)));
    std::vector<bool> is_held(slack_ ? rows_.size() : 0);
    if (slack_) out.start_afresh();
    for (size_t i = 0; slack_ && i < heap_.size(); ++i) is_held[heap_[i].row] = true;
    for_each_piece(
        rows_, slack_ ? 0 : rows_.take_unsaved(),
        [&](uint32_t row) {
          return slack_ ? is_held[row] : !by_time_ || time_of(row) > released_time_;
        },
        [&](Ids rows) { put_rows(out, 0, rows_, rows); });
  }

  Progress advance(EventTime now, Output& output) override {
    if (given_ == released_.size()) {
      released_.resize(0);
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
    return rows_.bytes() + sort_keys_.bytes() + heap_.bytes() + released_.bytes() +
           per_tree_node * times_.size();
  }

  const char* state_hint() const override {
    return by_time_ ? "give the source a shorter time.delay"
           : slack_ ? "give it less `slack`"
                    : "filter the rows first, or keep the first few with `top`";
  }

 private:
  struct HeldRow {
    uint64_t prefix;  // The start of the row's sort key.
    uint32_t row;     // Row numbers rise in the order of arrival.
  };

  // The order of a heap that has the least on top.
  struct Follows {
    const RowStore& keys;

    bool operator()(HeldRow a, HeldRow b) const {
      if (a.prefix != b.prefix) return a.prefix > b.prefix;
      return std::pair(keys.text(0, a.row), a.row) > std::pair(keys.text(0, b.row), b.row);
    }
  };

  bool takes_all() const { return !by_time_ && !slack_; }
  EventTime time_of(uint32_t row) const { return rows_.word(rows_.width() - 1, row); }

  void keep(const Batch& timely) {
    const uint32_t first = rows_.size();
    values_.for_each(timely, [this](const Batch& values) {
      draft_.clear();
      for (uint32_t i = 0; i < values.size(); ++i) {
        append_sort_key(key_.erase(), keys_, values.columns, values.rows[i]);
        draft_.append(Text(key_));
      }
      sort_keys_.append(std::array{draft_.view()}, Selection::all(values.size()));
    });
    if (timely.size() > 0) rows_.append(timely.columns, timely.rows);
    for (uint32_t row = first; row < rows_.size(); ++row) hold(row);
  }

  void hold(uint32_t row) {
    if (holds_time_back_) times_.insert(time_of(row));
    heap_.push_back({prefix_of(sort_keys_.text(0, row)), row});
    if (takes_all()) return;
    std::ranges::push_heap(heap_, Follows{sort_keys_});
    if (slack_ && heap_.size() > *slack_) release_least();
  }

  void release_all() {
    std::ranges::sort(heap_, [this](HeldRow a, HeldRow b) { return Follows{sort_keys_}(b, a); });
    sort_keys_.retain({});
    for (const HeldRow& held : std::exchange(heap_, {})) released_.push_back(held.row);
  }

  void release_least() {
    std::ranges::pop_heap(heap_, Follows{sort_keys_});
    const uint32_t row = heap_.back().row;
    released_.push_back(row);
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
    sort_keys_.retain(kept);
  }

  bool by_time_;
  std::optional<uint64_t> slack_;
  expr::Projection values_;
  std::vector<SortKey> keys_;  // The sort keys, as columns of `values_`.
  size_t fields_;
  bool holds_time_back_;  // The watermark may not pass a row that is held.

  RowStore rows_;
  StateTable table_;
  RowStore sort_keys_{std::array{Layout::text}};  // For each row.
  GrowingArray<HeldRow> heap_;                    // In no order, if it takes all the rows.
  std::multiset<EventTime> times_;  // The times of the heap's rows, if the sort holds time back.

  GrowingArray<uint32_t> released_;
  size_t given_ = 0;  // How many of the released rows have been emitted.
  EventTime released_time_ = min_time;
  std::string key_;
  ColumnDraft draft_{Layout::text};
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_sort(const SortSpec& spec) { return std::make_unique<Sort>(spec); }

}  // namespace swell
