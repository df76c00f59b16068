#include "operators/state/timing.hpp"

#include "data/error.hpp"
#include "data/simd.hpp"
#include "expr/run/condition.hpp"

namespace swell {
namespace {

SWELL_SIMD TimeRange range_of_run(const EventTime* times, size_t count) {
  EventTime least = max_time;
  EventTime greatest = min_time;
  for (size_t i = 0; i < count; ++i) {
    least = times[i] < least ? times[i] : least;
    greatest = times[i] > greatest ? times[i] : greatest;
  }
  return {least, greatest};
}

}  // namespace

TimeRange time_range(const Batch& batch) {
  const EventTime* times = times_of(batch);
  if (!batch.rows.list) return range_of_run(times + batch.rows.first, batch.size());
  TimeRange range{max_time, min_time};
  for (const uint32_t row : std::span(batch.rows.list, batch.size()))
    range = {std::min(range.least, times[row]), std::max(range.greatest, times[row])};
  return range;
}

Sifted sift(const Batch& batch, EventTime open_from, Arena& arena) {
  if (open_from == min_time || time_range(batch).least >= open_from) return {batch, {}};
  std::vector<uint8_t> mask(batch.size());
  for (size_t i = 0; i < mask.size(); ++i) mask[i] = times_of(batch)[batch.rows[i]] >= open_from;
  Batch timely = expr::narrow(batch, mask, batch, arena);
  for (uint8_t& set : mask) set ^= 1;
  return {std::move(timely), expr::narrow(batch, mask, batch, arena)};
}

}  // namespace swell
