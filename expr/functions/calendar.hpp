// The functions of dates and timestamps. All but these are found through function.hpp.
#pragma once

#include "expr/evaluate/operation.hpp"
#include "expr/parse/interval.hpp"

namespace swell::expr {

// Takes a date or timestamp and an int64, and gives the timestamp that many `step`s later.
Operation shift(DataType type, Interval step);
// Takes the date or timestamp alone, and moves it by one `step`.
Operation shift_once(DataType type, Interval step);

// Turns a date into a timestamp only to compare it. Dates that no timestamp holds keep their order
// within the last milliseconds of the range, so that 9999-12-31 can stand for "never".
Operation comparable_midnight();

}  // namespace swell::expr
