// Keeps the first rows of each window and group, by SQL's rank() or row_number(). Its
// second output is for late rows.
#pragma once

#include "operators/state/ordering.hpp"
#include "operators/window/windowed.hpp"

namespace swell {

struct TopSpec {
  GroupBy group_by;
  bool inherits_windows;  // It ranks within the windows that its input's rows are results of.
  Ordering by;
  uint64_t limit = 1;
  bool keeps_ties = true;
  Schema output;  // It may have one field more than the input, for the rank.
};

std::unique_ptr<Operator> make_top(const TopSpec& spec);

}  // namespace swell
