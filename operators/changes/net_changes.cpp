#include "operators/changes/keyed_changes.hpp"
#include "operators/changes/row_bags.hpp"
#include "operators/changes/row_journal.hpp"

namespace swell {
namespace {

class NetChanges final : public StatefulOperator, public ChangeHolder, public Saveable {
 public:
  NetChanges(const Schema& input, bool is_final)
      : is_final_(is_final),
        layouts_(input.visible().layouts()),
        changes_(is_final ? input.visible() : Schema{input.fields, false, {HiddenColumn::sign}}),
        journal_(nullptr, "rows", {}, columns_of(input.visible())) {
    rows_.resize(1);
  }

  void on_batch(Port /*port*/, const Batch& batch, Output& /*output*/) override {
    const auto* signs = batch.columns[layouts_.size()].as<int64_t>();
    for (uint32_t i = 0; i < batch.size(); ++i) {
      pack_row(row_.erase(), layouts_, batch.columns, batch.rows[i]);
      rows_.add(0, row_, signs[batch.rows[i]]);
      journal_.add(0, row_, signs[batch.rows[i]]);
    }
    rows_.tidy(0);
  }

  Progress advance(EventTime now, Output& output) override {
    if (!is_due_ && now != max_time) return Progress::done;
    for (const bool was_empty = changes_.empty();
         was_empty && !changes_.full() && next_ < rows_.end(0);) {
      const RowBags::Entry& entry = rows_.at(0, next_);
      next_ += entry.length();
      const auto copies = static_cast<uint64_t>(std::abs(entry.copies));
      if (copies > 0) changes_.add(entry.copies < 0 ? -1 : 1, entry.row(), {}, copies);
    }
    if (!changes_.empty()) {
      output.emit(0, changes_.take());
      return Progress::more;
    }
    rows_.clear(0);
    next_ = 0;
    is_due_ = false;
    return Progress::done;
  }

  bool holds_changes() const override { return !is_final_ && rows_.end(0) > 0; }
  void release() override { is_due_ = !is_final_; }
  size_t state_bytes() const override { return rows_.bytes() + changes_.bytes(); }
  const char* state_hint() const override {
    return is_final_ ? "select fewer columns, or ask for EMIT CHANGES"
                     : "shorten runtime.latency_budget";
  }

  // Only a final table holds rows past a barrier.
  std::vector<StateTable> state_tables() const override {
    return is_final_ ? std::vector{journal_.table()} : std::vector<StateTable>();
  }
  void restore(size_t /*table*/, const Batch& rows) override {
    for (uint32_t i = 0; i < rows.size(); ++i) {
      pack_row(row_.erase(), layouts_, rows.columns, rows.rows[i]);
      rows_.add(0, row_, number_at(rows, layouts_.size(), i));
    }
  }
  void resume(const Marks& /*marks*/) override {
    if (is_final_) journal_.start();
  }
  void save(StateWriter& out) override { journal_.save(out, 0); }

 private:
  bool is_final_;
  std::vector<Layout> layouts_;
  RowBags rows_{/*is_indexed=*/true};
  bool is_due_ = false;
  RowBags::Place next_ = 0;
  ChangeBuffer changes_;
  RowJournal journal_;
  std::string row_;
};

}  // namespace

std::unique_ptr<Operator> make_net_changes(const Schema& input) {
  return std::make_unique<NetChanges>(input, false);
}

std::unique_ptr<Operator> make_final_table(const Schema& input) {
  return std::make_unique<NetChanges>(input, true);
}

}  // namespace swell
