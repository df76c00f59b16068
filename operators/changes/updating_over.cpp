// The rows around each change make a *run*. The runs of a wave go through an ordinary OVER, each as
// a partition of its own, and the results that differ from those that were given are the changes.
#include "operators/changes/sorted_changes.hpp"

namespace swell {
namespace {

// How many rows before a row, and after it, its results depend on.
struct Surround {
  static constexpr uint64_t all = uint64_t{1} << 62;

  uint64_t before = 0;
  uint64_t after = 0;

  explicit Surround(const std::vector<WindowCall>& calls) {
    for (const WindowCall& call : calls) {
      for (const FrameBound& bound : call.frame) {
        if ((!call.value && !call.aggregate) || bound.kind != FrameBound::Kind::rows)
          before = after = all;
        const auto offset = static_cast<uint64_t>(bound.offset);
        uint64_t& side = bound.offset < 0 ? before : after;
        side = std::clamp(bound.offset < 0 ? -offset : offset, side, all);
      }
    }
  }
};

// Its input has a field more, for the number of the run, and it gives only the results.
OverSpec over_runs(const Schema& input, const Ordering& by, const std::vector<WindowCall>& calls) {
  Schema runs = input.visible();
  runs.fields.push_back({"run", TypeId::int64});
  OverSpec spec{{runs, {expr::BoundExpression::column(runs, input.fields.size())}, false, by},
                calls,
                {.needs_the_end = true},
                {}};
  for (const WindowCall& call : calls) {
    runs.fields.push_back({"", call.type()});
    spec.select.push_back(expr::BoundExpression::column(runs, runs.fields.size() - 1));
  }
  return spec;
}

class UpdatingOver final : public SortedChanges, Output {
 public:
  UpdatingOver(const KeyedInput& input, const Ordering& by, const std::vector<WindowCall>& calls,
               const MadeRows& made)
      : SortedChanges(input, by, made, "all rows"),
        surround_(calls),
        spec_(over_runs(input.schema, by, calls)),
        result_layouts_(layouts_of(spec_.select)),
        runs_(spec_.clause.input) {}

 private:
  void resize(size_t slots) override {
    SortedChanges::resize(slots);
    changed_.resize(slots);
  }

  size_t bytes() const override {
    return SortedChanges::bytes() + changed_.size() * sizeof(std::vector<Row>) + runs_.bytes();
  }

  void on_change(uint32_t slot, Row row) override {
    if (!std::exchange(row->is_listed, true)) changed_[slot].push_back(row);
  }

  void give(Ids slots) override {
    over_ = make_over(spec_);
    targets_.clear();
    next_target_ = 0;
    for (const uint32_t slot : slots) {
      const std::vector<Row> changed = std::exchange(changed_[slot], {});
      for (const auto row : changed) {
        if (row->is_listed) add_run(rows_of(slot), row);
      }
      for (const auto row : changed) {
        if (!row->is_deleted) continue;
        withdraw(*row);
        erase(slot, row);
      }
    }
    feed();
    auto& over = dynamic_cast<AdvancingOperator&>(*over_);
    while (over.advance(max_time, *this) == Progress::more) {
    }
    over_.reset();
  }

  // The run goes on, each way, until so many rows have not changed that every row which a change
  // affects has its whole surround.
  void add_run(const Rows& rows, Row changed) {
    const uint64_t margin = surround_.before + surround_.after;
    const auto pass = [](const SortedRow& row, uint64_t& calm) {
      calm = row.is_listed ? 0 : calm + (row.is_deleted ? 0 : 1);
    };
    auto first = changed;
    auto end = std::next(changed);
    for (uint64_t calm = 0; first != rows.begin() && calm < margin;) pass(*--first, calm);
    for (uint64_t calm = 0; end != rows.end() && calm < margin;) pass(*end++, calm);

    const size_t start = targets_.size();
    pack_row(run_.erase(), std::array{Layout::int64}, std::array{Column{Layout::int64, &start}}, 0);
    for (const SortedRow& row : std::ranges::subrange(first, end)) {
      row.is_listed = false;
      if (row.is_deleted) continue;
      runs_.add(1, row.packed(), run_);
      targets_.push_back(&row);
      if (runs_.full()) feed();
    }
    const std::span run = std::span(targets_).subspan(start);
    if (first != rows.begin())
      std::ranges::fill(run.first(std::min(surround_.before, run.size())), nullptr);
    if (end != rows.end())
      std::ranges::fill(run.last(std::min(surround_.after, run.size())), nullptr);
  }

  void feed() {
    while (!runs_.empty()) over_->on_batch(0, runs_.take(), *this);
  }

  // The OVER gives its rows in the order in which it took them, since they were sorted already.
  void emit(Port /*port*/, Batch results) override {
    for (uint32_t i = 0; i < results.size(); ++i) {
      const SortedRow* row = targets_[next_target_++];
      if (!row) continue;
      pack_row(results_.erase(), result_layouts_, results.columns, results.rows[i]);
      if (row->is_given && row->results == results_) continue;
      withdraw(*row);
      offer(*row, results_);
    }
  }

  Surround surround_;
  OverSpec spec_;
  std::vector<Layout> result_layouts_;
  std::deque<std::vector<Row>> changed_;  // For each slot.

  std::unique_ptr<Operator> over_;
  ChangeBuffer runs_;
  // For each row of the runs; null for one that is there only as a part of a surround.
  std::vector<const SortedRow*> targets_;
  size_t next_target_ = 0;
  std::string run_;
  std::string results_;
};

}  // namespace

std::unique_ptr<Operator> make_updating_over(const KeyedInput& input, const Ordering& by,
                                             const std::vector<WindowCall>& calls,
                                             const MadeRows& made) {
  return std::make_unique<UpdatingOver>(input, by, calls, made);
}

}  // namespace swell
