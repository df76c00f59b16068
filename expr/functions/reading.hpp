// How CAST reads a string. It takes more spellings than a source does, since the type is known.
#pragma once

#include <cstdint>
#include <optional>

#include "data/utf8.hpp"

namespace swell::expr {

std::optional<bool> read_bool(Text text);
// Rounds a fraction, half away from zero.
std::optional<int64_t> read_int64(Text text);
// May give a number that is not finite.
std::optional<double> read_float64(Text text);
// Ignores a time of day.
std::optional<int64_t> read_date(Text text);
std::optional<int64_t> read_timestamp(Text text);

}  // namespace swell::expr
