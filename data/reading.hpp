// The one reader of values that are not nested, for sources and casts. Every strictness
// takes the canonical spellings of data/spelling.hpp. docs/reference/formats.md lists the others.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "data/data_type.hpp"
#include "data/datum.hpp"
#include "data/notation.hpp"

namespace swell {

enum class Strictness : uint8_t {
  // For an inferred type: only values that the type holds unchanged, so not 007 or `yes`.
  exact,
  // For a type that a source lists in `columns`: 007 and 7.0 are 7, and `yes` and `on` are true.
  convert,
  // For SQL's CAST, which follows DuckDB and has no notation: 1_000, 0x1F and 2024/3/9 5:07 are
  // read, and numbers and times may have spaces around them.
  cast,
};

// Each reads the whole text, or gives nothing.

std::optional<bool> read_bool(std::string_view text, Strictness strictness);
// A cast rounds a fraction, half away from zero.
std::optional<int64_t> read_int64(std::string_view text, Strictness strictness,
                                  DecimalMark decimal = DecimalMark::unknown);
// A cast may give a number that is not finite.
std::optional<double> read_float64(std::string_view text, Strictness strictness,
                                   DecimalMark decimal = DecimalMark::unknown);
// Days since 1970. A cast ignores a time of day.
std::optional<int64_t> read_date(std::string_view text, Strictness strictness,
                                 const Notation& notation = {});
// Nanoseconds since 1970.
std::optional<int64_t> read_timestamp(std::string_view text, Strictness strictness,
                                      const Notation& notation = {});

// Any type but json and the nested ones. Null if the text does not fit. Unless the strictness is
// exact, a decimal is rounded to its scale. A blob views `bytes`, and a string views `text`.
Datum read_scalar(std::string_view text, DataType type, Strictness strictness, std::string& bytes,
                  const Notation& notation = {});

// The number with a decimal point and no marks between thousands, if its marks are where they may
// be. A plain space counts as a mark only with `spaces`, since telephone numbers have spaces too.
std::optional<std::string> without_grouping(std::string_view text, DecimalMark decimal,
                                            bool spaces);

}  // namespace swell
