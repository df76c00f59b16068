#include "sink/measure_sink.hpp"

#include <stdexcept>
#include <utility>

namespace swell {
namespace {

template <class T, class Visit>
void for_each_value(const Column& column, Selection rows, Visit visit) {
  const T* values = column.as<T>();
  if (!column.validity && !rows.list) {
    for (const T value : std::span(values + rows.first, rows.count)) visit(value);
    return;
  }
  for (size_t i = 0; i < rows.count; ++i) {
    if (column.has_value(rows[i])) visit(values[rows[i]]);
  }
}

std::optional<size_t> find(const Schema& schema, std::string_view name, Type type, Type or_type) {
  const auto index = schema.find(name);
  if (!index) return std::nullopt;
  const Type found = schema.fields[*index].type;
  return found == type || found == or_type ? index : std::nullopt;
}

class MeasureSink final : public Sink {
 public:
  MeasureSink(std::shared_ptr<Measurement> result, WallClock clock)
      : result_(std::move(result)), clock_(clock) {}

  bool blocks() const override { return false; }

  void bind(const Schema& schema) override {
    value_ = find(schema, "value", Type::int64, Type::float64);
    seq_ = find(schema, "seq", Type::int64, Type::int64);
    created_ = find(schema, "created", Type::int64, Type::timestamp);
    if (value_ && schema.fields[*value_].type == Type::int64) result_->sum = int64_t{0};
    if (value_ && schema.fields[*value_].type == Type::float64) result_->sum = 0.0;
    if (seq_) result_->out_of_order = 0;
  }

  void write(const Batch& batch, Instant now) override {
    if (value_) add_values(batch.columns[*value_], batch.rows);
    if (seq_) check_order(batch.columns[*seq_], batch.rows);
    if (created_) record_latency(batch.columns[*created_], batch.rows, clock_.unix_ns(now));
  }

 private:
  void add_values(const Column& column, Selection rows) {
    if (auto* sum = std::get_if<double>(&result_->sum)) {
      return for_each_value<double>(column, rows, [sum](double value) { *sum += value; });
    }
    int64_t sum = std::get<int64_t>(result_->sum);
    bool overflow = false;
    for_each_value<int64_t>(
        column, rows, [&](int64_t value) { overflow |= __builtin_add_overflow(sum, value, &sum); });
    if (overflow) throw std::overflow_error("integer overflow in the sum of 'value'");
    result_->sum = sum;
  }

  void check_order(const Column& column, Selection rows) {
    uint64_t falls = 0;
    std::optional<int64_t> last = last_seq_;
    for_each_value<int64_t>(column, rows, [&](int64_t seq) {
      falls += last >= seq ? 1U : 0U;
      last = seq;
    });
    last_seq_ = last;
    *result_->out_of_order += falls;
  }

  // Neighbours were mostly created together, so they are recorded in runs.
  void record_latency(const Column& column, Selection rows, int64_t now_ns) {
    int64_t run_created = 0;
    uint64_t run = 0;
    const auto end_run = [&] {
      int64_t latency = 0;
      if (__builtin_sub_overflow(now_ns, run_created, &latency)) latency = INT64_MAX;
      if (run > 0) result_->latency.record(latency, std::exchange(run, 0));
    };
    for_each_value<int64_t>(column, rows, [&](int64_t created) {
      if (created != run_created) [[unlikely]] {
        end_run();
        run_created = created;
      }
      ++run;
    });
    end_run();
  }

  std::shared_ptr<Measurement> result_;
  WallClock clock_;
  std::optional<size_t> value_;
  std::optional<size_t> seq_;
  std::optional<size_t> created_;
  std::optional<int64_t> last_seq_;
};

}  // namespace

std::unique_ptr<Sink> make_measure_sink(std::shared_ptr<Measurement> result, WallClock clock) {
  return std::make_unique<MeasureSink>(std::move(result), clock);
}

}  // namespace swell
