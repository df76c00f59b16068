// One value as the input spells it, and the rules by which it becomes a value of a type.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "data/json_view.hpp"
#include "data/reading.hpp"
#include "data/schema.hpp"

namespace swell {

struct Cell {
  enum class Kind : uint8_t {
    null,
    bare,    // Text that says nothing of its type, as in CSV.
    quoted,  // The same, in quotes.
    string,  // This kind and the rest are stated by the input, as in JSON.
    number,
    boolean,
    json,  // Any valid value, as written.
  };

  std::string_view text;  // With quotes and escapes undone.
  Kind kind = Kind::null;

  bool is_untyped() const { return kind == Kind::bare || kind == Kind::quoted; }
};

// True for one of the query's own `nulls`, which is null in any column.
bool is_listed_null(const Cell& cell, const Conventions& conventions);
// True for an empty cell, NA, NaN and the like, which are null unless the column is text.
bool spells_null(const Cell& cell, const Conventions& conventions = no_conventions);

// NaN and infinity, as programs print them. No column of numbers holds them, so they are null.
bool spells_non_finite(std::string_view text);

// Null if the cell, which is not null, does not fit the type. That is not nested. Text views the
// cell, or else `bytes`.
Datum read_cell(const Cell& cell, DataType type, Strictness strictness, std::string& bytes,
                const Notation& notation = {});

// The same as whether it fits. For a layout of one word this sets `value`, to its
// bits for a float64. An optional result was measurably slower, and this runs for every cell.
bool decode(const Cell& cell, DataType type, Strictness strictness, int64_t& value,
            const Notation& notation = {});

inline bool fits(const Cell& cell, DataType type, Strictness strictness,
                 const Notation& notation = {}) {
  int64_t value = 0;
  return decode(cell, type, strictness, value, notation);
}

// `unescaped` may hold its text.
Cell cell_of(JsonView json, std::string& unescaped);

// The type that an untyped cell would have in some notation: a boolean, a float64 or a
// timestamp, or else a string.
DataType apparent_type(const Cell& cell);

// Says that `cell` does not fit `field`, and which setting would make it.
std::string describe_misfit(const Cell& cell, const Field& field, const Notation& notation = {},
                            Text reason = "");

// "columns": {"name": "type"}, ready to paste into a query.
std::string columns_entry(std::string_view name, DataType type);

}  // namespace swell
