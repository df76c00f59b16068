#include "data/time_sequence.hpp"

#include <algorithm>
#include <utility>

#include "transport/core/log.hpp"

namespace swell {

int YearCounter::advance(Moment time) {
  constexpr int64_t month = 31;
  const int64_t step = time.days - std::exchange(last_day_, time.days).value_or(time.days);
  if (step < -6 * month) {
    ++years_;
  } else if (step > 366 - 7) {
    --years_;  // A straggler from December.
  } else if (step < -month) {
    is_ordered_ = false;
  }
  return years_;
}

void YearSurvey::observe(Moment time) {
  const std::pair place(counter_.advance(time), time.days);
  latest_ = std::max(latest_.value_or(place), place);
  if (time.days == date_from(leap_year, 2, 29)) leap_years_.insert(place.first);
}

YearPlan YearSurvey::plan(int64_t today) const {
  if (!latest_ || !counter_.is_ordered()) return {std::nullopt, counter_.is_ordered()};
  // Somewhere it is tomorrow already.
  const auto tomorrow = civil(today + 1);
  const auto last = civil(latest_->second);
  const bool is_ahead = last.month() / last.day() > tomorrow.month() / tomorrow.day();
  const int latest = static_cast<int>(tomorrow.year()) - latest_->first - (is_ahead ? 1 : 0);
  constexpr int longest_gap = 8;  // Between leap years.
  for (int first = latest; first > latest - longest_gap; --first) {
    const auto is_leap = [first](int since) { return std::chrono::year(first + since).is_leap(); };
    if (std::ranges::all_of(leap_years_, is_leap)) return {first};
  }
  return {latest};
}

int64_t YearSurvey::current_day() {
  return floor<std::chrono::days>(std::chrono::system_clock::now()).time_since_epoch().count();
}

int TimeSequence::year_of(Moment time) {
  if (!years_.first || !years_.is_ordered) {
    YearSurvey alone;
    alone.observe(time);
    years_.first = alone.plan().first;
  }
  return *years_.first + (years_.is_ordered ? counter_.advance(time) : 0);
}

int64_t TimeSequence::choose(int64_t earlier, int64_t later) {
  constexpr int recent_rows = 100;
  constexpr int64_t minute = 60;
  if (!tells_hours_) return earlier;
  const int64_t last = last_.value_or(earlier - 1);
  const int64_t back = last - earlier;
  const int64_t forward = later - last;
  // A step back is taken for disorder, up to what recent rows have shown. In hourly times that only
  // ever rise, even a tie shows that the clock has been put back.
  const int64_t disorder = fall_ < 0 && last_step_ == 60 * minute ? -1 : std::max(fall_, minute);
  const bool is_likely = is_in_later_hour_ || forward <= std::max(back, 2 * last_step_);
  is_in_later_hour_ = later != earlier && back > disorder && -forward <= disorder && is_likely;
  const int64_t time = is_in_later_hour_ ? later : earlier;
  if (is_in_later_hour_ && !std::exchange(has_warned_, true)) {
    std::string text;
    append_moment(text, Moment::of(TypeId::timestamp, time * ns_per_second));
    log_info("the times step back where the clock was put back, so they go on from {}", text);
  }

  last_ = time;
  last_step_ = time - last;
  if (-last_step_ >= fall_ || ++rows_since_fall_ > recent_rows) {
    fall_ = std::max<int64_t>(-last_step_, -1);
    rows_since_fall_ = 0;
  }
  return time;
}

void YearPlan::save(ByteWriter& out) const {
  out.put_optional(first);
  out.put(is_ordered);
}

void YearPlan::load(ByteReader& in) { *this = {in.get_optional<int>(), in.get<bool>()}; }

void YearCounter::save(ByteWriter& out) const {
  out.put_optional(last_day_);
  out.put(years_);
  out.put(is_ordered_);
}

void YearCounter::load(ByteReader& in) {
  last_day_ = in.get_optional<int64_t>();
  years_ = in.get<int>();
  is_ordered_ = in.get<bool>();
}

void TimeSequence::save(ByteWriter& out) const {
  years_.save(out);
  counter_.save(out);
  out.put(is_in_later_hour_);
  out.put_optional(last_);
  out.put(last_step_);
  out.put(fall_);
  out.put(rows_since_fall_);
}

void TimeSequence::load(ByteReader& in) {
  years_.load(in);
  counter_.load(in);
  is_in_later_hour_ = in.get<bool>();
  last_ = in.get_optional<int64_t>();
  last_step_ = in.get<int64_t>();
  fall_ = in.get<int64_t>();
  rows_since_fall_ = in.get<int>();
}

}  // namespace swell
