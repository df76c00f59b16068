#include "loadgen/generator.hpp"

#include <algorithm>
#include <atomic>

#include "engine/data/arena.hpp"
#include "loadgen/pace.hpp"

namespace swell {
namespace {

constexpr size_t batch_overhead_bytes = 32;  // Its header, last offset and padding.

uint32_t rows_per_batch(const GeneratorOptions& options) {
  const size_t fit =
      (options.batch_bytes - batch_overhead_bytes) / (options.tuple_bytes + sizeof(uint32_t));
  return static_cast<uint32_t>(std::clamp<size_t>(fit, 1, options.batch_rows));
}

class Generator final : public Source {
 public:
  explicit Generator(const GeneratorOptions& options)
      : options_(options),
        rows_per_batch_(rows_per_batch(options)),
        last_(options.tuples.value_or(INT64_MAX)) {
    if (options.rate) pace_.emplace(*options.rate);
    if (pace_ && options.duration) last_ = std::min(last_, pace_->due_before(*options.duration));
    if (options.rate == 0) last_ = 0;
    make_payload();
  }

  bool blocks() const override { return false; }

  Schema open() override {
    return {{{"seq", Type::int64},
             {"created", Type::int64},
             {"value", Type::int64},
             {"payload", Type::string}}};
  }

  Pulled pull(Instant now) override {
    if (!start_) start_ = now;
    const Instant end = options_.duration ? *start_ + *options_.duration : never;
    // A paced source owes every tuple that fell due, however late it is.
    if (next_ == options_.tuples || (now >= end && (!pace_ || next_ == last_))) {
      return EndReason::complete;
    }
    if (stopped_.load()) return EndReason::stopped;
    if (next_ == last_) return end;
    uint64_t due = last_;
    if (pace_) {
      const Instant first_due = *start_ + pace_->tick_of(next_).at;
      if (first_due > now) return first_due;
      const auto ticked = std::chrono::floor<std::chrono::milliseconds>(now - *start_);
      due = std::min(due, pace_->due_before(ticked + std::chrono::milliseconds(1)));
    }
    return generate(static_cast<uint32_t>(std::min<uint64_t>(due - next_, rows_per_batch_)), now);
  }

  void stop() override { stopped_.store(true); }

 private:
  // Batches are immutable, so they all share one payload column.
  void make_payload() {
    const size_t length = options_.tuple_bytes - min_tuple_bytes;
    const auto offsets = arena_.allocate<uint32_t>(rows_per_batch_ + 1);
    const auto text = arena_.allocate<char>(rows_per_batch_ * length);
    for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<uint32_t>(i * length);
    std::ranges::fill(text, 'Z');
    payload_ = {Type::string, text.data(), nullptr, offsets.data()};
    payload_lease_ = arena_.seal();
  }

  Batch generate(uint32_t rows, Instant now) {
    const auto numbers = arena_.allocate<int64_t>(3 * size_t{rows});
    int64_t* const seq = numbers.data();
    int64_t* const created = seq + rows;
    int64_t* const value = created + rows;
    const uint64_t first = next_;
    for (size_t i = 0; i < rows; ++i) seq[i] = static_cast<int64_t>(first + i);
    for (size_t i = 0; i < rows; ++i) value[i] = generated_value(first + i);
    stamp({created, rows}, now);
    next_ += rows;

    const auto columns = arena_.allocate<Column>(4);
    columns[0] = {Type::int64, seq};
    columns[1] = {Type::int64, created};
    columns[2] = {Type::int64, value};
    columns[3] = payload_;
    arena_.keep(payload_lease_);
    return {columns, Selection::all(rows), rows * options_.tuple_bytes, arena_.seal()};
  }

  void stamp(std::span<int64_t> created, Instant now) const {
    if (!pace_) return std::fill(created.begin(), created.end(), options_.clock.unix_ns(now));
    for (uint64_t number = next_; !created.empty();) {
      const Pace::Tick tick = pace_->tick_of(number);
      const size_t count = std::min<uint64_t>(tick.end - number, created.size());
      std::ranges::fill(created.first(count), options_.clock.unix_ns(*start_ + tick.at));
      created = created.subspan(count);
      number += count;
    }
  }

  GeneratorOptions options_;
  uint32_t rows_per_batch_;
  std::optional<Pace> pace_;
  std::optional<Instant> start_;
  uint64_t next_ = 0;
  uint64_t last_;  // No tuple has this number.
  std::atomic<bool> stopped_{false};
  Arena arena_;
  Column payload_;
  Lease payload_lease_;
};

}  // namespace

std::unique_ptr<Source> make_generator(const GeneratorOptions& options) {
  return std::make_unique<Generator>(options);
}

}  // namespace swell
