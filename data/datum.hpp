// One value of any type, for code that is not worth compiling for each layout.
#pragma once

#include <variant>

#include "data/column.hpp"

namespace swell {

// Null, or the value as its layout holds it. Text is a view.
using Datum = std::variant<std::monostate, uint8_t, int64_t, double, Text, Int128, Interval>;

inline bool is_null(const Datum& datum) { return datum.index() == 0; }

// The value of an integer, or a decimal's without its point, in either layout.
inline __int128_t unscaled(const Datum& number) {
  const auto* narrow = std::get_if<int64_t>(&number);
  return narrow ? *narrow : std::get<Int128>(number).value;
}

inline Datum datum_at(const Column& column, size_t row) {
  if (!column.has_value(row)) return {};
  return visit_layout(column.layout, [&]<class T>(T) { return Datum(value_at<T>(column, row)); });
}

}  // namespace swell
