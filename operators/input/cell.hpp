// One value as the input spells it, and the rules by which it becomes a value of a type.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "data/schema.hpp"
#include "operators/input/notation.hpp"

namespace swell {

struct Cell {
  enum class Kind : uint8_t {
    null,
    bare,    // CSV.
    quoted,  // CSV.
    string,  // JSON, as are the rest.
    number,
    boolean,
    json,  // Any valid value, as written.
  };

  std::string_view text;  // With quotes and escapes undone.
  Kind kind = Kind::null;

  bool from_csv() const { return kind == Kind::bare || kind == Kind::quoted; }
};

// A type that the query chose converts what it can: 007 becomes 7. One that was inferred takes only
// the values that it leaves unchanged.
enum class Fit : uint8_t { convert, exact };

// True for one of the query's own `nulls`, which is null in any column.
bool is_listed_null(const Cell& cell, const Conventions& conventions);
// True for NA and the like, which are null unless the column is text.
bool spells_null(const Cell& cell, const Conventions& conventions = no_conventions);

// True if the cell, which is not null, fits the type. For a fixed width this sets `value`, to its
// bits for a float64. An optional result was measurably slower, and this runs for every cell.
bool decode(const Cell& cell, DataType type, Fit fit, int64_t& value,
            const Notation& notation = {});

inline bool fits(const Cell& cell, DataType type, Fit fit, const Notation& notation = {}) {
  int64_t value = 0;
  return decode(cell, type, fit, value, notation);
}

// What a cell of CSV would be if it were written in any notation: a boolean, a float64 or a
// timestamp, or else a string.
DataType apparent_type(const Cell& cell);

// Says that `cell` does not fit `field`, and which setting would make it.
std::string describe_misfit(const Cell& cell, const Field& field, const Notation& notation = {});

// "columns": {"name": "type"}, ready to paste into a query.
std::string columns_entry(std::string_view name, DataType type);

}  // namespace swell
