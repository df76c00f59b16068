// Keeps the greatest rows of each window and group, as SQL's rank() does, so that ties stay. Its
// second output is for late rows.
#pragma once

#include "operators/window/windowed.hpp"

namespace swell {

struct TopSpec {
  GroupBy group_by;
  bool inherits_windows;   // It ranks within the windows that its input's rows are results of.
  std::vector<size_t> by;  // Columns.
  uint64_t limit = 1;
  Schema output;
};

std::unique_ptr<Operator> make_top(const TopSpec& spec);

}  // namespace swell
