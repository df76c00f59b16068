#include "loadgen/generator.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "data/arena.hpp"
#include "data/simd.hpp"
#include "loadgen/pace.hpp"
#include "transport/core/bytes.hpp"

namespace swell {
namespace {

constexpr size_t batch_overhead_bytes = 32;  // Its header, last offset and padding.
// Any number of tuples can be owed, but a larger wave would no longer cross the query in cache.
constexpr double backlog_bytes = 1 << 20;

// Small batches are made many at a time, for the stream to slice.
uint32_t rows_per_batch(const GeneratorOptions& options) {
  const size_t fit =
      (options.batch_bytes - batch_overhead_bytes) / (options.tuple_bytes + sizeof(uint32_t));
  const auto rows = static_cast<uint32_t>(std::clamp<size_t>(fit, 1, max_batch_rows));
  return rows < options.batch_rows ? rows : rows - rows % options.batch_rows;
}

SWELL_SIMD void number_tuples(uint64_t first, size_t rows, int64_t* __restrict seq,
                              int64_t* __restrict value) {
  for (size_t i = 0; i < rows; ++i) {
    seq[i] = static_cast<int64_t>(first + i);
    value[i] = generated_value(first + i);
  }
}

class Generator final : public Scanner {
 public:
  explicit Generator(const GeneratorOptions& options)
      : options_(options), rows_per_batch_(rows_per_batch(options)) {
    make_payload();
  }

  SourceDescription open() override {
    return {Schema{{{"seq", TypeId::int64},
                    {"created", TypeId::int64},
                    {"value", TypeId::int64},
                    {"payload", TypeId::string}}}};
  }

  Pulled pull(Instant now) override {
    if (pulled_at_ == never) start(now);
    pulled_at_ = now;
    if (options_.tuples && next_ >= *options_.tuples) return EndReason::complete;
    // A paced step owes every tuple that fell due, however late it is.
    while (now >= step_.end && (!step_.pace || next_ == step_.last)) {
      if (step_.end == end_ || steps_begun_ == options_.steps.size()) return EndReason::complete;
      begin_step(step_.end, next_);
    }
    if (stopped_.load()) return EndReason::stopped;
    if (next_ == step_.last) return Pending{.until = step_.end, .deadline = step_.end};

    uint64_t due = step_.last;
    if (step_.pace) {
      if (const Instant first_due = step_.pace->tick_of(next_).at; first_due > now) {
        return Pending{.until = first_due, .deadline = step_.end};
      }
      due = std::min(due, step_.pace->due_by(now));
    }
    return generate(static_cast<uint32_t>(std::min<uint64_t>(due - next_, rows_per_batch_)), now);
  }

  void stop() override { stopped_.store(true); }

  Backlog backlog(Instant now) override {
    if (step_.pace) return step_.pace->backlog(next_, step_.last, now);
    return options_.tuples ? Backlog{*options_.tuples - std::min(next_, *options_.tuples)}
                           : Backlog();
  }

  double intake() const override {
    return static_cast<double>(next_) * static_cast<double>(options_.tuple_bytes) / backlog_bytes;
  }

  bool start_from(const std::string& position) override {
    if (position.empty()) return false;
    ByteReader in(position);
    next_ = in.get<uint64_t>();
    saved_ = {in.get<uint64_t>(), in.get<uint64_t>(), in.get<uint64_t>(),
              Duration(in.get<int64_t>()), Duration(in.get<int64_t>())};
    return true;
  }

  void save(StateWriter& out) override {
    if (pulled_at_ != never)
      saved_ = {steps_begun_ - 1, rate_bits(steps_begun_ - 1), step_.first, pulled_at_ - started_,
                pulled_at_ - step_.start};
    ByteWriter bytes;
    bytes.put(std::array{next_, saved_.step, saved_.rate, saved_.first});
    bytes.put(std::array{saved_.spent.count(), saved_.spent_in_step.count()});
    out.position(bytes.text(), "tuple " + std::to_string(next_));
  }

 private:
  // The clock of a generator stands still between runs.
  struct Progress {
    uint64_t step = 0;
    uint64_t rate = 0;
    uint64_t first = 0;
    Duration spent = {};
    Duration spent_in_step = {};
  };

  uint64_t rate_bits(size_t step) const {
    return std::bit_cast<uint64_t>(options_.steps[step].rate.value_or(-1));
  }

  // A step whose rate has been changed starts again.
  void start(Instant now) {
    started_ = now - saved_.spent;
    end_ = options_.duration ? started_ + *options_.duration : never;
    steps_begun_ = std::min<size_t>(saved_.step, options_.steps.size() - 1);
    if (rate_bits(steps_begun_) != saved_.rate) return begin_step(now, next_);
    begin_step(now - saved_.spent_in_step, saved_.first);
  }

  struct Step {
    Instant start = {};
    uint64_t first = 0;
    Instant end = never;
    uint64_t last = 0;  // The number of the first tuple that is not this step's.
    std::optional<Pace> pace = {};
  };

  void begin_step(Instant start, uint64_t first) {
    const auto& [rate, length] = options_.steps[steps_begun_++];
    step_ = {start, first, length ? std::min(end_, start + *length) : end_,
             options_.tuples.value_or(INT64_MAX)};
    if (!rate) return;
    step_.pace.emplace(*rate, start, first);
    if (step_.end != never || *rate == 0) {
      step_.last = std::max(next_, std::min(step_.last, step_.pace->due_before(step_.end)));
    }
  }

  // Batches are immutable, so they all share one payload column.
  void make_payload() {
    const size_t length = options_.tuple_bytes - min_tuple_bytes;
    const auto offsets = arena_.allocate<uint32_t>(rows_per_batch_ + 1);
    const auto text = arena_.allocate<char>(rows_per_batch_ * length);
    for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<uint32_t>(i * length);
    std::ranges::fill(text, 'Z');
    payload_ = {Layout::text, text.data(), nullptr, offsets.data()};
    payload_lease_ = arena_.seal();
  }

  Batch generate(uint32_t rows, Instant now) {
    const auto numbers = arena_.allocate<int64_t>((step_.pace ? 3 : 2) * size_t{rows});
    const auto columns = arena_.allocate<Column>(4);
    number_tuples(next_, rows, numbers.data(), &numbers[rows]);
    columns[0] = {Layout::int64, numbers.data()};
    columns[1] = {Layout::int64, step_.pace ? stamp_as_due(numbers.last(rows)) : stamp_with(now)};
    columns[2] = {Layout::int64, &numbers[rows]};
    columns[3] = payload_;
    next_ += rows;
    arena_.keep(step_.pace ? payload_lease_ : stamps_.lease());
    return arena_.seal(columns, Selection::all(rows));
  }

  // Flat out, many batches are made at one instant, and those share their `created` too.
  const int64_t* stamp_with(Instant now) {
    if (now != stamped_at_) {
      stamped_at_ = now;
      stamps_ = stamp_pool_.take(rows_per_batch_ * sizeof(int64_t));
      stamps_.keep(payload_lease_);
      std::fill_n(reinterpret_cast<int64_t*>(stamps_.bytes().data()), rows_per_batch_,
                  options_.clock.unix_ns(now));
    }
    return reinterpret_cast<const int64_t*>(stamps_.bytes().data());
  }

  const int64_t* stamp_as_due(std::span<int64_t> all) const {
    std::span<int64_t> created = all;
    for (uint64_t number = next_; !created.empty();) {
      const Pace::Tick tick = step_.pace->tick_of(number);
      const size_t count = std::min<uint64_t>(tick.end - number, created.size());
      std::ranges::fill(created.first(count), options_.clock.unix_ns(tick.at));
      created = created.subspan(count);
      number += count;
    }
    return all.data();
  }

  GeneratorOptions options_;
  uint32_t rows_per_batch_;
  Progress saved_;
  Instant started_ = never;
  Instant pulled_at_ = never;
  Instant end_ = never;
  size_t steps_begun_ = 0;
  Step step_;
  uint64_t next_ = 0;
  std::atomic<bool> stopped_{false};
  Arena arena_;
  Column payload_;
  Lease payload_lease_;
  BufferPool stamp_pool_;
  Buffer stamps_;
  Instant stamped_at_ = never;
};

}  // namespace

std::unique_ptr<Scanner> make_generator(const GeneratorOptions& options) {
  return std::make_unique<Generator>(options);
}

}  // namespace swell
