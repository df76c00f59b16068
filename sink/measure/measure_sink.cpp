#include "sink/measure/measure_sink.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>
#include <vector>

#include "data/limits.hpp"
#include "data/simd.hpp"

namespace swell {
namespace {

// False, with `sum` as it was, unless the numbers are too small to overflow on the way.
SWELL_SIMD bool add_small(std::span<const int64_t> values, int64_t& sum) {
  static_assert(max_batch_rows <= 1 << 16);
  constexpr uint64_t half_range = uint64_t{1} << 45;
  auto total = static_cast<uint64_t>(sum);
  uint64_t bits = 0;
  for (const int64_t value : values) {
    total += static_cast<uint64_t>(value);
    bits |= static_cast<uint64_t>(value) + half_range;
  }
  if (bits >= 2 * half_range || sum > INT64_MAX / 2 || sum < INT64_MIN / 2) return false;
  sum = static_cast<int64_t>(total);
  return true;
}

SWELL_SIMD uint64_t count_falls(std::span<const int64_t> values) {
  uint64_t falls = 0;
  for (size_t i = 1; i < values.size(); ++i) falls += uint64_t{values[i - 1] >= values[i]};
  return falls;
}

SWELL_SIMD bool all_alike(std::span<const int64_t> values) {
  int64_t differences = 0;
  for (const int64_t value : values) differences |= value ^ values[0];
  return differences == 0;
}

std::optional<size_t> find(const Schema& schema, std::string_view name, DataType type,
                           DataType or_type) {
  const auto index = schema.find(name);
  if (!index) return std::nullopt;
  const DataType found = schema.fields[*index].type;
  return found == type || found == or_type ? index : std::nullopt;
}

class MeasureSink final : public Sink {
 public:
  MeasureSink(std::shared_ptr<Measurement> result, WallClock clock)
      : result_(std::move(result)), clock_(clock) {}

  void bind(const Schema& schema) override {
    value_ = find(schema, "value", TypeId::int64, TypeId::float64);
    seq_ = find(schema, "seq", TypeId::int64, TypeId::int64);
    created_ = find(schema, "created", TypeId::int64, TypeId::timestamp);
    if (value_ && schema.fields[*value_].type == TypeId::int64) result_->sum = int64_t{0};
    if (value_ && schema.fields[*value_].type == TypeId::float64) result_->sum = 0.0;
    if (seq_) result_->out_of_order = 0;
  }

  std::optional<size_t> birth_column() const override { return created_; }

  void write(const Batch& batch, Instant now) override {
    if (value_) add_values(values_of(batch, *value_));
    if (seq_) check_order(values_of(batch, *seq_));
    if (created_) record_latency(values_of(batch, *created_), clock_.unix_ns(now));
  }

 private:
  // The values that are not null, valid until the next call. A float comes as its bits.
  std::span<const int64_t> values_of(const Batch& batch, size_t index) {
    const Column& column = batch.columns[index];
    const auto* values = column.as<int64_t>();
    if (!column.validity && !batch.rows.list) return {values + batch.rows.first, batch.size()};
    picked_.resize(batch.size());
    size_t count = 0;
    for (size_t i = 0; i < batch.size(); ++i) {
      std::memcpy(&picked_[count], values + batch.rows[i], sizeof(int64_t));
      count += column.has_value(batch.rows[i]) ? 1U : 0U;
    }
    return std::span(picked_).first(count);
  }

  void add_values(std::span<const int64_t> values) {
    if (auto* sum = std::get_if<double>(&result_->sum)) {
      for (const int64_t& bits : values) *sum += std::bit_cast<double>(bits);
      return;
    }
    int64_t sum = std::get<int64_t>(result_->sum);
    if (!add_small(values, sum)) {
      for (const int64_t value : values) {
        if (__builtin_add_overflow(sum, value, &sum)) {
          throw std::overflow_error("integer overflow in the sum of 'value'");
        }
      }
    }
    result_->sum = sum;
  }

  void check_order(std::span<const int64_t> seq) {
    if (seq.empty()) return;
    *result_->out_of_order += count_falls(seq) + (last_seq_ >= seq.front() ? 1U : 0U);
    last_seq_ = seq.back();
  }

  // Neighbours were mostly created together, so they are recorded in runs.
  void record_latency(std::span<const int64_t> created, int64_t now_ns) {
    const bool one_run = all_alike(created);
    for (auto run = created.begin(); run != created.end();) {
      const auto end =
          one_run ? created.end()
                  : std::find_if(run, created.end(), [run](int64_t at) { return at != *run; });
      int64_t latency = 0;
      if (__builtin_sub_overflow(now_ns, *run, &latency)) latency = INT64_MAX;
      result_->latency.record(latency, static_cast<uint64_t>(end - run));
      run = end;
    }
  }

  std::shared_ptr<Measurement> result_;
  WallClock clock_;
  std::optional<size_t> value_;
  std::optional<size_t> seq_;
  std::optional<size_t> created_;
  std::optional<int64_t> last_seq_;
  std::vector<int64_t> picked_;
};

}  // namespace

std::unique_ptr<Sink> make_measure_sink(std::shared_ptr<Measurement> result, WallClock clock) {
  return std::make_unique<MeasureSink>(std::move(result), clock);
}

}  // namespace swell
