// Finds the highest rate that passes a test, given that every lower one does.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace swell {

// Finds the highest rate that passes, to within 5%, in whole numbers. Nothing if `from` fails. The
// search climbs from below, since a paced generator owes every tuple, and so a rate that is far too
// high takes far longer than was planned.
template <class Passes>
std::optional<double> highest_rate(double from, double to, Passes passes) {
  constexpr double stride = 4;
  constexpr double precision = 1.05;
  if (!passes(from)) return std::nullopt;
  double good = from;
  std::optional<double> bad;
  for (;;) {
    const double rate = bad ? std::round(std::sqrt(good * *bad)) : std::min(good * stride, to);
    if (rate == good || rate == bad || (bad && *bad <= good * precision)) return good;
    if (passes(rate)) {
      good = rate;
    } else {
      bad = rate;
    }
  }
}

}  // namespace swell
