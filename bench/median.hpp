// The figure that a benchmark prints for several rounds.
#pragma once

#include <algorithm>
#include <vector>

namespace swell::bench {

inline double median(std::vector<double> figures) {
  std::ranges::sort(figures);
  return figures[figures.size() / 2];
}

}  // namespace swell::bench
