// Tumbling and sliding windows, and the whole input as one. A row is added to one slice's table. A
// window of many slices is merged from aligned blocks of 1, 2, 4, ... of them, which its neighbours
// share, so its cost grows with the logarithm of their number.
#include <bit>
#include <map>

#include "operators/state/timing.hpp"
#include "operators/window/local_windows.hpp"
#include "operators/window/slicing.hpp"
#include "operators/window/timeline.hpp"
#include "operators/window/windows.hpp"

namespace swell {
namespace {

// A partial aggregate passes on what it has rather than hold more.
constexpr size_t most_partial_bytes = size_t{8} << 20;

// It keeps its size in a total.
struct Table {
  Table(KeyTable own_keys, States own_states, size_t& sum)
      : keys(std::move(own_keys)), states(std::move(own_states)), total(sum) {}
  Table(const Table&) = delete;
  ~Table() { total -= counted; }

  void recount() {
    constexpr size_t overhead = 512;  // This struct, its vectors and its entry in a map.
    const size_t bytes = overhead + keys.bytes() + states.bytes();
    total += bytes - std::exchange(counted, bytes);
  }

  KeyTable keys;
  States states;
  size_t& total;
  size_t counted = 0;
};

using TablePtr = std::shared_ptr<Table>;

class SlicedWindows final : public Windows {
 public:
  SlicedWindows(const Window& window, Grouping given)
      : Windows(std::move(given)),
        whole_(window.kind == Window::Kind::whole),
        slides_(window.size != window.every),
        slicing_(std::max<int64_t>(window.size, 1), std::max<int64_t>(window.every, 1),
                 window.origin),
        timeline_(window) {
    local_ = LocalWindows::of(window);
    // As in SQL, there is a total even of no rows.
    if (whole_ && grouping().keys.empty())
      groups_of(*open(slice_at(0)).table, {{}, Selection::all(1), 0, {}});
  }

  EventTime open_from() const override { return open_from_; }
  size_t bytes() const override { return bytes_; }

  void add(const Batch& rows) override {
    const TimeRange range = whole_ ? TimeRange{0, 0} : time_range(rows);
    if (const Slice slice = slice_at(range.least); range.greatest < slice.end)
      return add_to(slice, rows);

    by_slice_.clear();
    for (size_t i = 0; i < rows.size(); ++i)
      by_slice_.emplace_back(slice_at(times_of(rows)[rows.rows[i]]).index, rows.rows[i]);
    if (!std::ranges::is_sorted(by_slice_)) std::ranges::sort(by_slice_);
    for (auto each = by_slice_.begin(); each != by_slice_.end();) {
      list_.clear();
      for (const int64_t index = each->first; each != by_slice_.end() && each->first == index;
           ++each)
        list_.push_back(each->second);
      add_to(slice_at(times_of(rows)[list_[0]]), {rows.columns, Selection::of(list_), 0, {}});
    }
  }

  Batch take(EventTime now) override {
    if (!whole_ && now != min_time && now != max_time) open_from_ = slice_at(now).start;
    if (!closed_ && !close_next(now)) {
      is_flushing_ = false;
      return {};
    }

    const size_t groups = closed_->keys.size();
    const size_t most = 1 + bytes_per_piece * groups / (closed_->states.bytes() + 1);
    number_from(given_, std::min({groups - given_, rows_per_piece, most}), ids_);
    ids_.resize(closed_->keys.keys().piece_of(ids_));
    bounds_.assign(ids_.size(), closed_bounds_);
    Batch batch = results(closed_->keys, ids_, closed_->states, ids_, bounds_);
    given_ += batch.size();
    if (given_ == closed_->keys.size()) closed_.reset();
    return batch;
  }

  // A partial aggregate passes on all that it has, and so has nothing to save.
  void flush() override { is_flushing_ = is_partial(); }

  std::vector<StateTable> state_tables() const override {
    if (is_partial()) return {};
    StateTable table = table_of_states("groups", number_columns({"slice start"}));
    table.time = table.keys;
    return {table};
  }

  void restore(size_t /*table*/, const Batch& rows) override {
    const size_t start = grouping().keys.size();
    for (uint32_t from = 0, to = 0; from < rows.size(); from = to) {
      while (to < rows.size() && number_at(rows, start, to) == number_at(rows, start, from)) ++to;
      const Batch run = rows.slice(from, to - from);
      Table& table = *open(slice_at(number_at(rows, start, from))).table;
      table.states.absorb(groups_of(table, run), rows.columns.subspan(start + 1), run.rows);
      table.recount();
    }
  }

  void resume(const Marks& marks) override {
    open_from_ = marks.get("open from");
    next_window_ = marks.get("next window");
    is_saved_ = !is_partial();
    for (auto& [index, slice] : slices_) slice.saved_groups = slice.table->keys.size();
  }

  void save(StateWriter& out) override {
    out.mark("open from", open_from_);
    if (is_partial()) return;
    out.mark("next window", next_window_);
    size_t all = 0;
    size_t changed = 0;
    for (const auto& [index, slice] : slices_) {
      all += slice.table->keys.size();
      changed += slice.unsaved.count();
    }
    // Starting afresh then writes at most twice as much, and leaves nothing to merge.
    const bool is_afresh = 2 * changed >= all;
    if (is_afresh) out.start_afresh();
    out.expire(
        0, std::min(open_from_, slices_.empty() ? max_time : slices_.begin()->second.bounds.start));
    for (auto& [index, slice] : slices_) {
      if (is_afresh) slice.unsaved.add_all(slice.table->keys.size());
      save_slice(slice, out);
    }
  }

 private:
  struct OpenSlice {
    Bounds bounds;
    TablePtr table;
    Unsaved unsaved = {};
    uint32_t saved_groups = 0;
  };

  bool is_partial() const { return grouping().phase == Phase::partial; }

  static void save_slice(OpenSlice& slice, StateWriter& out) {
    Arena arena;
    slice.unsaved.take([&](Ids groups) {
      std::vector<Column> columns = slice.table->keys.keys().columns_of(groups, arena);
      columns.push_back(number_column(groups, arena, [&](uint32_t) { return slice.bounds.start; }));
      slice.table->states.save(groups, arena, columns);
      out.write(0, groups[0] >= slice.saved_groups ? StateChange::add : StateChange::put, columns,
                all_of(groups));
      arena.clear();
    });
    slice.saved_groups = slice.table->keys.size();
  }

  Slice slice_at(EventTime time) {
    if (whole_) return {0, min_time, max_time};
    if (time >= recent_.start && time < recent_.end) return recent_;
    if (!local_) return recent_ = timeline_.slice_at(time, slicing_);
    const EventTime start = local_->start_at(time);
    return recent_ = {start, start, local_->end_at(time)};
  }

  OpenSlice& open(const Slice& slice) {
    OpenSlice& opened = slices_[slice.index];
    if (!opened.table)
      opened = {{slice.start, slice.end},
                std::make_shared<Table>(KeyTable(grouping().keys), grouping().blank, bytes_)};
    return opened;
  }

  Ids groups_of(Table& table, const Batch& rows) {
    table.keys.insert(rows.columns, rows.rows, groups_);
    table.states.resize(table.keys.size());
    return groups_;
  }

  void add_to(const Slice& slice, const Batch& rows) {
    if (slicing_.is_in_gap(slice.index)) return;
    OpenSlice& opened = open(slice);
    Table& table = *opened.table;
    accumulate(table.states, groups_of(table, rows), rows);
    if (is_saved_) opened.unsaved.start();
    opened.unsaved.add(groups_, table.keys.size());
    table.recount();
  }

  // False if no window with a row in it is due.
  bool close_next(EventTime now) {
    if (slices_.empty()) return false;
    given_ = 0;
    if (slides_ && !is_partial()) return close_next_sliding(now);
    const auto& [bounds, table, unsaved, saved_groups] = slices_.begin()->second;
    if (bounds.end > now && !is_flushing_ && !(is_partial() && bytes_ > most_partial_bytes))
      return false;
    closed_bounds_ = bounds;
    closed_ = table;
    slices_.erase(slices_.begin());
    return true;
  }

  bool close_next_sliding(EventTime now) {
    const int64_t window =
        std::max(next_window_, slicing_.first_window_over(slices_.begin()->first));
    closed_bounds_ = {timeline_.time_of(slicing_.start_of(window)),
                      timeline_.time_of(slicing_.end_of(window))};
    if (closed_bounds_.end > now) return false;

    // From a well-aligned place on, many windows differ only in the slices that they add at the
    // end.
    const int64_t first = slicing_.first_slice_of(window);
    const int64_t end = first + slicing_.slices_per_window();
    if (first > tail_start_ || !tail_) {
      const int level = level_within(end - first);
      tail_start_ = tail_end_ = end >> level << level;
      tail_.reset();
    }
    combine_slices(tail_, std::exchange(tail_end_, end), end);
    combine_slices(closed_, first, tail_start_);
    combine(closed_, tail_);

    next_window_ = window + 1;
    const int64_t needed = slicing_.first_slice_of(next_window_);
    slices_.erase(slices_.begin(), slices_.lower_bound(needed));
    if (slices_.empty()) tail_.reset();
    blocks_.erase(blocks_.begin(), blocks_.lower_bound({needed, 0}));
    return true;
  }

  static int level_within(int64_t slices) {
    return static_cast<int>(std::bit_width(static_cast<uint64_t>(slices))) - 1;
  }

  void combine_slices(TablePtr& table, int64_t first, int64_t end) {
    while (first < end) {
      const int level =
          std::min(std::countr_zero(static_cast<uint64_t>(first)), level_within(end - first));
      combine(table, block(first, level));
      first += int64_t{1} << level;
    }
  }

  // All of 2^level slices from `first`, none of which can still change. Null if they are empty.
  TablePtr block(int64_t first, int level) {
    const auto inside = slices_.lower_bound(first);
    if (inside == slices_.end() || inside->first >= first + (int64_t{1} << level)) return nullptr;
    if (level == 0) return inside->second.table;
    TablePtr& cached = blocks_[{first, level}];
    if (!cached) {
      cached = block(first, level - 1);
      combine(cached, block(first + (int64_t{1} << (level - 1)), level - 1));
    }
    return cached;
  }

  void combine(TablePtr& table, const TablePtr& later) {
    if (!later) return;
    if (!table) return static_cast<void>(table = later);
    if (table.use_count() > 1) table = copy_of(*table);
    for (size_t first = 0; first < later->keys.size(); first += rows_per_piece) {
      number_from(first, std::min(later->keys.size() - first, rows_per_piece), ids_);
      table->keys.insert(later->keys, ids_, groups_);
      table->states.resize(table->keys.size());
      table->states.merge(groups_, later->states, ids_);
      table->recount();
      if (table->counted > bytes_per_piece) recount();
    }
  }

  // The copy is counted before it is made.
  TablePtr copy_of(const Table& table) {
    bytes_ += table.counted;
    if (table.counted > bytes_per_piece) recount();
    TablePtr copy = std::make_shared<Table>(table.keys, table.states, bytes_);
    copy->counted = table.counted;
    return copy;
  }

  bool whole_;
  bool slides_;
  bool is_saved_ = false;
  bool is_flushing_ = false;
  Slicing slicing_;
  Timeline timeline_;
  std::optional<LocalWindows> local_;
  Slice recent_ = {};
  EventTime open_from_ = min_time;

  size_t bytes_ = 0;  // Before the tables, which take themselves off it.
  std::map<int64_t, OpenSlice> slices_;
  std::map<std::pair<int64_t, int>, TablePtr> blocks_;
  int64_t next_window_ = INT64_MIN;
  TablePtr tail_;  // The merged slices from `tail_start_` up to `tail_end_`.
  int64_t tail_start_ = 0;
  int64_t tail_end_ = 0;

  // The window that is being given.
  TablePtr closed_;
  Bounds closed_bounds_ = {};
  uint32_t given_ = 0;

  // Kept only for their capacity.
  std::vector<std::pair<int64_t, uint32_t>> by_slice_;
  std::vector<uint32_t> list_;
  std::vector<uint32_t> groups_;
  std::vector<uint32_t> ids_;
  std::vector<Bounds> bounds_;
};

}  // namespace

std::unique_ptr<Windows> make_sliced_windows(const Window& window, Grouping grouping) {
  return std::make_unique<SlicedWindows>(window, std::move(grouping));
}

}  // namespace swell
