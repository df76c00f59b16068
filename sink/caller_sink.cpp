#include "sink/caller_sink.hpp"

#include "data/error.hpp"
#include "data/gather.hpp"

namespace swell {
namespace {

class CallerSink final : public Sink {
 public:
  explicit CallerSink(std::shared_ptr<CallerResult> result) : result_(std::move(result)) {}

  void bind(const Schema& schema) override {
    result_->schema = std::make_shared<Schema>(schema);
    result_->has_schema.set();
  }

  // Once the reader has left, the query's other sinks may still have rows to write.
  void write(const Batch& batch, Instant /*now*/) override {
    has_dropped_rows_ |= !result_->batches.give(batch.rows.list ? side_by_side(batch) : batch);
  }

  // A checkpoint must not pass a row that the reader has not dealt with.
  Prepared prepare(uint64_t /*epoch*/) override {
    if (!result_->batches.await_taker() || has_dropped_rows_) throw OutputClosed();
    return {};
  }

  void cancel() override { result_->batches.end(); }

 private:
  Batch side_by_side(const Batch& batch) {
    const auto columns = arena_.allocate<Column>(batch.columns.size());
    for (size_t i = 0; i < columns.size(); ++i)
      columns[i] = gather(batch.columns[i], batch.rows, arena_);
    return arena_.seal(columns, Selection::all(batch.size()));
  }

  std::shared_ptr<CallerResult> result_;
  Arena arena_;
  bool has_dropped_rows_ = false;
};

}  // namespace

std::unique_ptr<Sink> make_caller_sink(std::shared_ptr<CallerResult> result) {
  return std::make_unique<CallerSink>(std::move(result));
}

}  // namespace swell
