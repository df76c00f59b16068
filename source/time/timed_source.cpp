#include "source/time/timed_source.hpp"

#include <vector>

#include "data/arena.hpp"
#include "data/calendar.hpp"
#include "source/time/split_watermarks.hpp"
#include "source/time/time_reader.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;

// While time follows the clock, its steps grow with the silence, so that a long one costs little.
constexpr Duration shortest_tick = 10ms;
constexpr Duration longest_tick = 1s;
constexpr Duration longest_clock_check = 1min;  // The clock may be put forward during a long wait.

SWELL_SIMD bool rises(const EventTime* times, size_t count) {
  int64_t falls = 0;
  for (size_t i = 1; i < count; ++i) falls |= int64_t{times[i] < times[i - 1]};
  return falls == 0;
}

// Rounds up to a unit of which the duration has ten or more, so that it is easy to read.
Duration rounded_up(Duration duration) {
  for (const Duration unit : std::to_array<Duration>({1h, 1min, 1s, 1ms, 1us})) {
    if (duration >= 10 * unit && duration < Duration::max() - unit)
      return (duration + unit - 1ns) / unit * unit;
  }
  return duration;
}

class TimedSource final : public Source {
 public:
  TimedSource(std::unique_ptr<Scanner> source, const EventTimeSpec& spec, LateRows late,
              std::optional<TimeWait> awaited)
      : source_(std::move(source)),
        options_(spec.watermark),
        clock_(spec.clock),
        converted_column_(spec.converted_column),
        late_(std::move(late)),
        awaited_(awaited) {
    if (spec.value) reader_.emplace(*spec.value, spec.unit);
    if (const SplitProgress* progress = source_->split_progress();
        progress && reader_ && options_.delay)
      splits_.emplace(*progress, options_, late_.label);
  }

  void stop() override { source_->stop(); }
  size_t state_bytes() const override { return source_->state_bytes(); }
  double intake() const override { return source_->intake(); }
  // Times of arrival stand still only while there is nothing to read.
  Backlog backlog(Instant now) override {
    Backlog backlog = source_->backlog(now);
    if (!reader_ && quiet_since_ != never &&
        backlog.bytes.value_or(0) + backlog.rows.value_or(0) == 0)
      backlog.lag = Duration();
    else if (watermark() != min_time)
      backlog.lag.reset();
    return backlog;
  }
  uint64_t skipped_rows() const override { return source_->skipped_rows(); }

  std::vector<StateTable> state_tables() const override { return source_->state_tables(); }
  void restore(size_t table, const Batch& rows) override { source_->restore(table, rows); }
  void resume(const Marks& marks) override {
    source_->resume(marks);
    last_row_ = latest_ = marks.get(latest_time_mark);
    if (splits_) splits_->resume(marks);
    if (watermark() != min_time) ready_.emplace_back(Watermark{watermark()});
  }
  bool can_save() override { return ready_.empty() && !failure_ && source_->can_save(); }
  void save(StateWriter& out) override {
    source_->save(out);
    out.mark(latest_time_mark, latest_);
    if (splits_) splits_->save(out);
  }
  void commit() override { source_->commit(); }
  void succeed() override { source_->succeed(); }

  Pulled pull(Instant now) override try {
    Pulled pulled = next(now);
    if (std::holds_alternative<EndReason>(pulled)) warn_of_all_late_rows();
    return pulled;
  } catch (const RowError&) {
    warn_of_all_late_rows();
    throw;
  }

 private:
  Pulled next(Instant now) {
    while (ready_.empty()) {
      if (failure_) std::rethrow_exception(failure_);
      Pulled pulled = source_->pull(now);
      if (const auto* pending = std::get_if<Pending>(&pulled)) return on_pending(*pending, now);
      if (const auto* reason = std::get_if<EndReason>(&pulled)) {
        if (*reason != EndReason::complete || watermark() == latest_) return pulled;
        // Should the other sources be idle, time goes on from here.
        ready_.push_back(std::move(pulled));
        return Watermark{latest_};
      }
      // After a silence, state must expire before the next rows meet it.
      const bool catches_up = !reader_ && next_tick_ > now + longest_tick && quiet_since_ != never;
      if (catches_up) latest_ = clock_at(now);
      quiet_since_ = never;
      if (std::exchange(idle_, false) || catches_up) ready_.emplace_back(Watermark{watermark()});
      if (const auto* batch = std::get_if<Batch>(&pulled)) {
        on_batch(*batch, now);
      } else {
        ready_.push_back(std::move(pulled));
      }
    }
    Pulled pulled = std::move(ready_.front());
    ready_.erase(ready_.begin());
    return pulled;
  }

  void warn_of_late_rows(const std::string& which) const {
    if (late_.are_read) return;
    log_warning(
        "{}: {} left out; {}a time.delay of {} would have been enough, and late rows can be read "
        "from the stream {}.late",
        late_.label, which, early_row_, spell_duration(rounded_up(worst_lateness_)), late_.source);
  }

  // Notes a row from further in the future than the delay, since it is the likely cause of any rows
  // that are late from now on.
  void note_early_row(Selection rows, std::span<const EventTime> times, EventTime clock) {
    if (!early_row_.empty() || !options_.ahead || behind(latest_) <= clock + ns_per_second) return;
    for (size_t i = 0; i < rows.count && early_row_.empty(); ++i) {
      if (times[rows[i]] != latest_) continue;
      std::string time;
      append_moment(time, Moment::of(TypeId::timestamp, latest_));
      const std::string place = source_->place_of(rows[i]);
      early_row_ = fmt::format(
          "{} has the time {}, which is {} past the clock; set time.ahead lower than that, to make "
          "such a row the bad one; or else ",
          place.empty() ? "a row" : place, time,
          spell_duration(rounded_up(Duration(latest_ - clock))));
    }
  }

  // Times of arrival stand still while a clock that was put back catches up.
  EventTime clock_at(Instant now) const {
    return std::max(clock_.unix_ns(now), reader_ ? min_time : latest_);
  }

  void warn_of_all_late_rows() const {
    if (late_rows_ > 1)
      warn_of_late_rows(std::to_string(late_rows_) + " rows in all were late, and are");
  }

  EventTime watermark() const { return splits_ ? splits_->watermark() : behind(latest_); }
  EventTime behind(EventTime latest) const {
    return options_.delay ? shifted(latest, -*options_.delay) : min_time;
  }

  void on_batch(const Batch& batch, Instant now) {
    const EventTime clock = clock_at(now);
    const auto times = arena_.allocate<EventTime>(batch.rows[batch.size() - 1] + 1);
    reader_ ? reader_->read(batch, times.data())
            : static_cast<void>(std::ranges::fill(times, clock));
    const auto columns = arena_.allocate<Column>(batch.columns.size() + 1);
    std::ranges::copy(batch.columns, columns.begin());
    columns.back() = {Layout::int64, times.data()};
    if (converted_column_) columns[*converted_column_] = columns.back();

    const EventTime before = watermark();
    const EventTime limit = options_.ahead ? shifted(clock, *options_.ahead) : max_time;
    const EventTime first = times[batch.rows[0]];
    Selection timely = batch.rows;
    Selection late;
    if (!splits_ && !batch.rows.list && first >= before && first != min_time &&
        times.back() <= limit && rises(&times[batch.rows.first], batch.size())) {
      latest_ = std::max(latest_, times.back());
    } else {
      std::tie(timely, late) = judge_each(batch.rows, times, limit);
    }

    last_row_ = latest_;
    if (splits_) splits_->advance(now);
    note_early_row(timely, times, clock);
    arena_.keep(batch);
    const Batch stamped = arena_.seal(columns, timely);
    if (timely.count > 0) ready_.emplace_back(stamped);
    if (late.count > 0) {
      if (late_rows_ == 0) warn_of_late_rows("a row is late, and is");
      late_rows_ += late.count;
      ready_.emplace_back(
          SideOutput{late_.side_output,
                     {columns.first(batch.columns.size()), late, stamped.weight, stamped.lease}});
    }
    if (watermark() != before) ready_.emplace_back(Watermark{watermark()});
  }

  // Gives the timely rows and the late, up to a bad one that is not skipped.
  std::pair<Selection, Selection> judge_each(Selection rows, std::span<const EventTime> times,
                                             EventTime limit) {
    std::pair<Selection, Selection> result;
    auto& [timely, late] = result;
    uint32_t* const timely_rows = arena_.allocate<uint32_t>(rows.count).data();
    uint32_t* const late_rows = arena_.allocate<uint32_t>(rows.count).data();
    for (size_t i = 0; i < rows.count && !failure_; ++i) {
      const EventTime time = times[rows[i]];
      EventTime& own_latest = splits_ ? splits_->latest_for(rows[i]) : latest_;
      if (time == min_time || time > limit) {
        reject_row(rows[i], time);
      } else if (time < std::max(watermark(), behind(own_latest))) {
        worst_lateness_ =
            std::max(worst_lateness_, Duration(saturated(__int128_t{latest_} - time)));
        late_rows[late.count++] = rows[i];
      } else {
        latest_ = std::max(latest_, time);
        own_latest = std::max(own_latest, time);
        timely_rows[timely.count++] = rows[i];
      }
    }
    timely = timely.count == rows.count ? rows : Selection::of({timely_rows, timely.count});
    late.list = late_rows;
    return result;
  }

  void reject_row(uint32_t row, EventTime time) try {
    if (time == min_time) return source_->reject(row, reader_->fault_of(row));
    std::string why = "its time ";
    append_moment(why, Moment::of(TypeId::timestamp, time));
    source_->reject(row, why + " is more than " + spell_duration(*options_.ahead) +
                             " past the clock, and would make all other rows late; if it is right, "
                             "raise time.ahead");
  } catch (const RowError&) {
    failure_ = std::current_exception();
  }

  // Nothing once all the splits are idle, when time follows the clock as for any source.
  std::optional<Pulled> on_quiet_splits(Pending pending, Instant now) {
    const EventTime before = watermark();
    const Instant next_idle = splits_->advance(now);
    if (splits_->are_all_idle() && options_.idle) {
      if (quiet_since_ == never) next_tick_ = quiet_since_ = now - *options_.idle;
      return std::nullopt;
    }
    quiet_since_ = never;
    const bool was_idle = std::exchange(idle_, splits_->are_all_idle());
    if (watermark() != before || idle_ != was_idle) return Watermark{watermark(), idle_};
    return Pending{std::min(pending.until, next_idle), pending.descriptor,
                   std::min(pending.deadline, next_idle)};
  }

  // True while an operator may hold something that later times of arrival would let it give.
  bool is_awaited() const {
    if (!awaited_) return false;
    if (awaited_->span == TimeWait::endless) return true;
    if (last_row_ == min_time) return false;
    const EventTime end = shifted(last_row_, awaited_->span);
    const int64_t step = awaited_->step.count();
    return watermark() <= last_row_ ||
           (step > 0 ? watermark() < floor_divide(end, step) * step : watermark() <= end);
  }

  Instant next_tick_of_arrival(Instant now) const {
    if (!is_awaited()) return never;
    const Duration step = awaited_->step;
    if (step < longest_tick || watermark() <= last_row_) return next_tick_;
    return now + std::min(step - Duration(watermark()) % step, longest_clock_check);
  }

  // A source that waits for credit is not pulled, so it never comes here.
  Pulled on_pending(Pending pending, Instant now) {
    if (pending.has_moved) return Pending{now, -1, now, true};
    if (const auto news = splits_ ? on_quiet_splits(pending, now) : std::nullopt) return *news;
    if (quiet_since_ == never) {
      quiet_since_ = now;
      next_tick_ = !reader_        ? (is_awaited() ? now + shortest_tick : never)
                   : options_.idle ? now + *options_.idle
                                   : never;
    }
    if (now < next_tick_)
      return Pending{std::min(pending.until, next_tick_), pending.descriptor,
                     std::min(pending.deadline, next_tick_)};

    const Duration quiet = now - quiet_since_;
    idle_ = options_.idle && quiet >= *options_.idle;
    if (!reader_) latest_ = clock_at(now);
    // The watermark moves even from min_time, since operators measure the silence by it.
    const EventTime time =
        watermark() +
        (reader_ ? std::min(quiet.count(), saturated(__int128_t{max_time} - 1 - watermark())) : 0);
    next_tick_ = now + std::clamp(quiet / 8, shortest_tick, longest_tick);
    if (!reader_) next_tick_ = next_tick_of_arrival(now);
    return Watermark{time, idle_};
  }

  std::unique_ptr<Scanner> source_;
  WatermarkOptions options_;
  WallClock clock_;
  std::optional<size_t> converted_column_;
  LateRows late_;
  std::optional<TimeWait> awaited_;
  EventTime last_row_ = min_time;     // The latest time that a row has had.
  std::optional<TimeReader> reader_;  // None for times of arrival.
  std::optional<SplitWatermarks> splits_;
  uint64_t late_rows_ = 0;

  EventTime latest_ = min_time;
  Duration worst_lateness_{};
  std::string early_row_;  // As part of a warning.
  Instant quiet_since_ = never;
  Instant next_tick_ = never;
  bool idle_ = false;

  std::vector<Pulled> ready_;   // At most four. A deque would allocate as it went along.
  std::exception_ptr failure_;  // Is thrown once `ready_` is empty.
  Arena arena_;
};

}  // namespace

std::unique_ptr<Source> make_timed_source(std::unique_ptr<Scanner> scanner,
                                          const EventTimeSpec& spec, LateRows late,
                                          std::optional<TimeWait> awaited) {
  return std::make_unique<TimedSource>(std::move(scanner), spec, std::move(late), awaited);
}

}  // namespace swell
