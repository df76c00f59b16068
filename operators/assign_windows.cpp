#include "operators/assign_windows.hpp"

#include "operators/match/reach.hpp"
#include "operators/state/expansion.hpp"

namespace swell {

namespace {

// The rows stay where they are, and only the two bounds are new.
class AssignTumbling final : public Operator {
 public:
  explicit AssignTumbling(const AssignWindowsSpec& spec)
      : windows_(spec.window), projection_(spec.columns), start_(spec.start) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    projection_.for_each(batch, [&](const Batch& rows) { output.emit(0, with_bounds(rows)); });
  }

 private:
  Batch with_bounds(const Batch& batch) {
    const Column& times = batch.columns[start_];
    const uint32_t end = batch.rows[batch.size() - 1] + 1;
    const auto starts = arena_.allocate<EventTime>(end);
    const auto ends = arena_.allocate<EventTime>(end);
    for (uint32_t i = 0; i < batch.size(); ++i) {
      const uint32_t row = batch.rows[i];
      const TimeRange window =
          times.has_value(row) ? windows_.of(left_side, times.as<EventTime>()[row]) : TimeRange{};
      starts[row] = window.least;
      ends[row] = shifted(window.greatest, Duration(1));
    }
    const auto columns = arena_.allocate<Column>(batch.columns.size());
    std::ranges::copy(batch.columns, columns.begin());
    columns[start_ + 1] = times;
    columns[start_].values = starts.data();
    columns[start_ + 1].values = ends.data();
    arena_.keep(batch);
    return arena_.seal(columns, batch.rows);
  }

  Reach windows_;
  expr::Projection projection_;
  size_t start_;
  Arena arena_;
};

class AssignSliding final : public Expansion {
 public:
  explicit AssignSliding(const AssignWindowsSpec& spec)
      : Expansion(spec.columns, spec.start, 2),
        slicing_(spec.window.size, spec.window.every, spec.window.origin),
        timeline_(spec.window),
        start_(spec.start) {}

 private:
  void start_row(const Batch& batch, uint32_t row) override {
    const Column& times = batch.columns[start_];
    slice_ = times.has_value(row)
                 ? std::optional(timeline_.slice_at(times.as<EventTime>()[row], slicing_).index)
                 : std::nullopt;
    if (slice_) window_ = slicing_.first_window_over(*slice_);
  }

  bool has_more() const override { return slice_ && slicing_.first_slice_of(window_) <= *slice_; }

  size_t add_next() override {
    starts_.append(timeline_.time_of(slicing_.start_of(window_)));
    ends_.append(timeline_.time_of(slicing_.end_of(window_++)));
    return 2 * sizeof(EventTime);
  }

  std::vector<ColumnDraft*> drafts() override { return {&starts_, &ends_}; }

  Slicing slicing_;
  Timeline timeline_;
  size_t start_;
  std::optional<int64_t> slice_;  // The slice of the current row.
  int64_t window_ = 0;
  ColumnDraft starts_{Layout::int64};
  ColumnDraft ends_{Layout::int64};
};

}  // namespace

std::unique_ptr<Operator> make_assign_windows(const AssignWindowsSpec& spec) {
  if (spec.window.size == spec.window.every) return std::make_unique<AssignTumbling>(spec);
  return std::make_unique<AssignSliding>(spec);
}

}  // namespace swell
