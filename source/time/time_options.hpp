// What a query says about the times of a source's rows.
#pragma once

#include <optional>
#include <string>

#include "engine/run/wall_clock.hpp"

namespace swell {

struct TimeOptions {
  enum class From { column, expression, arrival };

  From from = From::column;
  std::string text = {};              // The column's name, or the expression.
  std::optional<Duration> unit = {};  // Of a number.
  std::optional<Duration> delay =
      {};  // Without one, no row is late and time stands still until the end.
  std::optional<Duration> idle = {};
  std::optional<Duration> ahead = {};  // A row further past the clock is bad.
  WallClock clock = {};
};

}  // namespace swell
