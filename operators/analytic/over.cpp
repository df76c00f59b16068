#include "operators/analytic/over.hpp"

#include "engine/graph/stateful_operator.hpp"
#include "operators/analytic/saved_over.hpp"
#include "operators/analytic/window_function.hpp"
#include "operators/state/timing.hpp"

namespace swell {
namespace {

std::unique_ptr<WindowFunction> make_window_function(const WindowInput& input) {
  if (input.call.value) return make_frame_value(input);
  if (!input.call.aggregate) return make_ranking(input);
  const bool is_small = make_states({*input.call.aggregate}, 0)[0].has_small_states();
  return is_small ? make_merged_aggregate(input) : make_rebuilt_aggregate(input);
}

bool reads_first_row(const WindowCall& call) {
  return call.kind == WindowCall::Kind::first_value &&
         call.frame[0].kind == FrameBound::Kind::unbounded;
}

class Over final : public StatefulOperator, public SavedOver {
 public:
  explicit Over(OverSpec spec)
      : SavedOver(spec_, rows_, sequencer_, functions_),
        spec_(std::move(spec)),
        select_(spec_.select),
        rows_(spec_.clause, spec_.calls),
        sequencer_(rows_, spec_.ahead, std::ranges::any_of(spec_.calls, reads_first_row)) {
    for (size_t i = 0; i < spec_.calls.size(); ++i)
      functions_.push_back(
          make_window_function({spec_.calls[i], rows_, rows_.place_of(i), recount_}));
  }

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    const auto [timely, late] = sift(batch, sequencer_.open_from(), arena_);
    const uint32_t first = rows_.size();
    rows_.add(timely);
    sequencer_.hold(first);
    for (const auto& function : functions_) function->resize(rows_.partitions());
    if (late.size() > 0) output.emit(late_port, late.first_columns(input().fields.size()));
  }

  Progress advance(EventTime now, Output& output) override {
    step_through_a_piece(now);
    if (piece_.empty()) {
      sequencer_.tidy();
      return Progress::done;
    }
    emit(0, piece_.size(), output);
    return Progress::more;
  }

  EventTime watermark(EventTime now) const override { return sequencer_.watermark(now); }

  size_t state_bytes() const override {
    size_t bytes = rows_.bytes() + sequencer_.bytes();
    for (const auto& function : functions_) bytes += function->bytes();
    return bytes;
  }
  const char* state_hint() const override {
    return spec_.ahead.needs_the_end
               ? "go by event time, with frames that end, so that rows can be let go"
               : "shorten its frames or the source's time.delay, or divide its groups among "
                 "several nodes";
  }
  void on_growth(const std::function<void()>& recount) override { recount_ = recount; }

 private:
  const Schema& input() const { return spec_.clause.input; }

  void step_through_a_piece(EventTime now) {
    piece_.clear();
    for (const auto& function : functions_) function->begin_piece();
    for (size_t row_bytes = 0, result_bytes = 0;
         piece_.size() < rows_per_piece && row_bytes + result_bytes < bytes_per_piece;) {
      const uint32_t id = sequencer_.next(now);
      if (id == no_row) return;
      const Partition& partition = sequencer_.partition(id);
      piece_.push_back(partition[partition.current()]);
      row_bytes += rows_.values().text_bytes(piece_.back());
      result_bytes = 0;
      int64_t needed = partition.size();
      for (const auto& function : functions_) {
        needed = std::min(needed, function->step(id, partition));
        result_bytes += function->text_bytes();
      }
      sequencer_.advance(id, needed);
    }
  }

  // The rows before one whose total overflows are delivered.
  void emit(size_t first, size_t count, Output& output) {
    Batch batch;
    try {
      batch = gather(first, count);
    } catch (const RowError&) {
      if (count == 1) throw;
      emit(first, count / 2, output);
      return emit(first + count / 2, count - count / 2, output);
    }
    select_.run_up_to_fault(batch, output);
  }

  Batch gather(size_t first, size_t count) {
    const size_t fields = input().fields.size();
    const auto columns = arena_.allocate<Column>(input().width() + functions_.size());
    for (size_t i = 0; i < functions_.size(); ++i)
      columns[fields + i] = functions_[i]->results(first, count, arena_);
    for (size_t i = 0; i < input().width(); ++i) {
      columns[i < fields ? i : i + functions_.size()] =
          rows_.values().take(i, Ids(piece_).subspan(first, count), arena_);
    }
    return arena_.seal(columns, Selection::all(static_cast<uint32_t>(count)));
  }

  OverSpec spec_;
  expr::Projection select_;
  std::function<void()> recount_ = [] {};
  OrderedRows rows_;
  Sequencer sequencer_;
  Functions functions_;
  std::vector<uint32_t> piece_;  // The rows whose results the functions hold.
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_over(const OverSpec& spec) { return std::make_unique<Over>(spec); }

}  // namespace swell
