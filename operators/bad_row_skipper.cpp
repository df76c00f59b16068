#include "operators/bad_row_skipper.hpp"

#include "data/column_draft.hpp"
#include "data/limits.hpp"
#include "engine/graph/stateful_operator.hpp"
#include "format/json/json_writer.hpp"

namespace swell {

namespace {

class BadRowSkipper final : public StatefulOperator, Output {
 public:
  BadRowSkipper(std::unique_ptr<Operator> inner, const std::vector<Schema>& inputs, Port errors)
      : inner_(std::move(inner)),
        advancing_(dynamic_cast<AdvancingOperator*>(inner_.get())),
        holder_(dynamic_cast<StateHolder*>(inner_.get())),
        errors_port_(errors) {
    for (const Schema& input : inputs) writers_.push_back(make_json_writer(input.visible()));
  }

  void on_batch(Port port, const Batch& batch, Output& output) override {
    output_ = &output;
    isolate_bad_rows(
        batch, [&](const Batch& rows) { inner_->on_batch(port, rows, *this); },
        [&](const Batch& row, const RowError& error) {
          writers_[port]->append(line_.erase(), row.columns, row.rows[0]);
          line_.pop_back();
          return add(error, line_.size() < max_row_bytes / 2 ? Datum(Text(line_)) : Datum());
        });
    emit_errors();
  }

  Progress advance(EventTime now, Output& output) override {
    output_ = &output;
    const Progress progress = advancing_ ? advancing_->advance(now, *this) : Progress::done;
    emit_errors();
    return progress;
  }

  EventTime watermark(EventTime now) const override {
    return advancing_ ? advancing_->watermark(now) : now;
  }
  Operator& unwrapped() override { return *inner_; }

  size_t state_bytes() const override { return holder_ ? holder_->state_bytes() : 0; }
  const char* state_hint() const override { return holder_->state_hint(); }
  void on_growth(const std::function<void()>& recount) override {
    if (holder_) holder_->on_growth(recount);
  }

 private:
  void emit(Port port, Batch batch) override { output_->emit(port, std::move(batch)); }
  bool skip(const RowError& error) override { return add(error, {}); }

  bool add(const RowError& error, const Datum& text) {
    errors_.append(Text(error.what()));
    texts_.append(text);
    if (texts_.bytes() > max_row_bytes) emit_errors();
    return true;
  }

  void emit_errors() {
    if (errors_.size() == 0) return;
    const auto columns = arena_.allocate<Column>(2);
    columns[0] = errors_.copy_to(arena_);
    columns[1] = texts_.copy_to(arena_);
    emit(errors_port_, arena_.seal(columns, Selection::all(errors_.size())));
    errors_.clear();
    texts_.clear();
  }

  std::unique_ptr<Operator> inner_;
  // The same object, or null if it lacks the interface.
  AdvancingOperator* advancing_;
  StateHolder* holder_;
  Port errors_port_;
  std::vector<std::unique_ptr<RowWriter>> writers_;  // For each input.
  Output* output_ = nullptr;                         // The output of the call in progress.
  ColumnDraft errors_{Layout::text};
  ColumnDraft texts_{Layout::text};
  std::string line_;
  Arena arena_;
};

}  // namespace

Schema skipped_rows_schema() { return {{{"error", TypeId::string}, {"text", TypeId::string}}}; }

std::unique_ptr<Operator> skipping_bad_rows(std::unique_ptr<Operator> inner,
                                            const std::vector<Schema>& inputs, Port errors) {
  return std::make_unique<BadRowSkipper>(std::move(inner), inputs, errors);
}

}  // namespace swell
