#include "source/time/time_reader.hpp"

#include <cmath>

#include <fmt/format.h>

#include "data/decimal.hpp"
#include "data/suggestion.hpp"
#include "data/value_text.hpp"

namespace swell {
namespace {

// The years 1678 to 2261, which leaves room at both ends of a timestamp.
constexpr EventTime farthest = 106'650 * ns_per_day;

// Digits past the microsecond are noise in a float that counts from 1970.
std::optional<EventTime> rounded(double number, int64_t unit) {
  const long double ns = static_cast<long double>(number) * unit;
  if (!(std::abs(ns) <= farthest)) return std::nullopt;
  return unit >= 1000 && std::abs(ns) > 1e15L ? std::llround(ns / 1000) * 1000 : std::llround(ns);
}

// `unit` is a power of ten, up to a second.
std::optional<EventTime> exactly(__int128_t number, int scale, int64_t unit) {
  const auto billionths = rescale(number, scale, DataType::decimal(28, 9));
  if (!billionths) return std::nullopt;
  const __int128_t ns = divide_rounding<__int128_t>(*billionths * unit, ns_per_second);
  return ns < -farthest || ns > farthest ? std::nullopt : std::optional(static_cast<EventTime>(ns));
}

// False unless all were in range.
SWELL_SIMD bool scale(const int64_t* __restrict numbers, size_t count, int64_t unit,
                      EventTime* __restrict times) {
  const int64_t most = farthest / unit;
  int64_t strays = 0;
  for (size_t i = 0; i < count; ++i) {
    strays |= int64_t{numbers[i] > most} | int64_t{numbers[i] < -most};
    times[i] =
        static_cast<EventTime>(static_cast<uint64_t>(numbers[i]) * static_cast<uint64_t>(unit));
  }
  return strays == 0;
}

}  // namespace

void TimeReader::read(const Batch& batch, EventTime* times) {
  const auto read_some = [&](Selection rows) {
    work_.in_chunks(rows.count, evaluator_->size(), [&](uint32_t from, uint32_t count) {
      convert(evaluator_->evaluate({batch.columns, rows.slice(from, count), work_}),
              rows.slice(from, count), times);
    });
  };
  faults_.clear();
  try {
    return read_some(batch.rows);
  } catch (const RowError&) {
    faults_.clear();
  }
  for (uint32_t i = 0; i < batch.size(); ++i) {
    try {
      read_some(batch.rows.slice(i, 1));
    } catch (const RowError& error) {
      times[batch.rows[i]] = min_time;
      faults_[batch.rows[i]] = std::string("its time: ") + error.what();
    }
  }
}

void TimeReader::convert(const expr::Vector& values, Selection rows, EventTime* times) {
  const int64_t unit = values.type == TypeId::date           ? ns_per_day
                       : values.type == TypeId::timestamp_us ? 1000
                                                             : unit_.value_or(Duration(1)).count();
  const bool is_float = values.type == TypeId::float64;
  if (!is_float && !is_decimal(values.type) && !values.valid && !values.constant && !rows.list &&
      scale(values.as<int64_t>(), rows.count, unit, times + rows.first))
    return;

  for (size_t i = 0; i < rows.count; ++i) {
    EventTime& time = times[rows[i]] = min_time;
    if (!values.has_value(i)) continue;
    if (is_float) {
      time = rounded(values.at<double>(i), unit).value_or(min_time);
    } else if (is_decimal(values.type)) {
      time = exactly(unscaled(values.datum(i)), values.type.scale, unit).value_or(min_time);
    } else if (const auto number = values.at<int64_t>(i);
               number >= -farthest / unit && number <= farthest / unit) {
      time = number * unit;
    }
    if (time != min_time) continue;
    faults_[rows[i]] = fmt::format("its time {} is {}, which is outside the years 1678 to 2261{}",
                                   quote(value_.text()), describe(values.type, values.datum(i)),
                                   unit_ ? "; is time.unit right?" : "");
  }
}

std::string TimeReader::fault_of(uint32_t row) const {
  return faults_.contains(row) ? faults_.at(row) : "its time " + quote(value_.text()) + " is null";
}

}  // namespace swell
