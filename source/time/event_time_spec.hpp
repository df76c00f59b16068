// How a source's rows get their event times, and how its watermark follows them.
#pragma once

#include <optional>

#include "engine/run/wall_clock.hpp"
#include "expr/bind/bound_expression.hpp"

namespace swell {

struct WatermarkOptions {
  // How far out of order rows may come. Without it, no row is late, and the watermark stands still
  // until the end.
  std::optional<Duration> delay = {};
  std::optional<Duration> idle = {};
  std::optional<Duration> ahead = {};  // A row further past the clock is bad.
};

struct EventTimeSpec {
  std::optional<expr::BoundExpression> value;  // Without it, a row's time is that of its arrival.
  std::optional<Duration> unit;                // What `value` counts, if it is a number.
  std::optional<size_t> converted_column;      // A column of numbers, to be replaced by the times.
  WatermarkOptions watermark;
  WallClock clock = {};
};

}  // namespace swell
