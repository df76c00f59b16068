// The names and types of a stream's columns. Every column is nullable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/data_type.hpp"

namespace swell {

// Why a source's sample has not settled a column's type. The binder then goes by the query's use.
enum class Tentative : uint8_t {
  no,
  no_value,        // It has had none, and more rows follow.
  null_words,      // All of its values are such as NA.
  database_nulls,  // All are such as NULL, which is hardly ever a word.
  maybe_text,      // Some value, such as n/a or +1, fits its type only by a liberal reading.
  whole_numbers,   // The few rows of a live input have had no fraction.
};

struct Field {
  std::string name;
  DataType type = TypeId::null;
  // For a column from a nested JSON object, the keys that lead to it; `name` is these joined by
  // dots. Empty for any other column, even if its name holds a dot.
  std::vector<std::string> path = {};
  // Nothing downstream uses the column. It keeps its place and its type, and has no buffers.
  bool pruned = false;
  Tentative tentative = Tentative::no;  // Only the source and the binder see this.

  Layout layout() const { return pruned ? Layout::none : type.layout(); }
  // A nested object is a column for each of its keys, and a marker, which is null in the rows that
  // lack the object. The marker's last key is empty, so that of `a` is named "a.".
  bool is_marker() const { return type == TypeId::marker; }
  // The binder has let its whole numbers have fractions. Its values are still nothing but numbers.
  bool holds_any_number() const {
    return tentative == Tentative::whole_numbers && type == TypeId::json;
  }

  bool operator==(const Field&) const = default;
};

// A column that rows carry for the operators, and that no expression or sink sees. Each has
// Layout::int64, and is never null.
enum class HiddenColumn : uint8_t {
  // The row is a change to a table: 1 inserts it, and -1 deletes an equal row that is there.
  sign,
  // The row is a result of the window from this time to just after its event time.
  window_start,
  event_time,
};

std::string_view name_of(HiddenColumn column);
constexpr DataType type_of(HiddenColumn column) {
  return column == HiddenColumn::sign ? TypeId::int64 : TypeId::timestamp;
}

struct Schema {
  std::vector<Field> fields;
  // The input was empty and named no columns, so any name may be used, as a column of
  // TypeId::null. Such a stream has no rows.
  bool open = false;
  // In a batch they follow the fields, in the order of HiddenColumn. So the time is always last.
  std::vector<HiddenColumn> hidden = {};
  // Before a source is bound: its later rows may have keys that the first few lack.
  bool may_grow = false;

  // The number of columns in a batch, and the layout of each.
  size_t width() const { return fields.size() + hidden.size(); }
  std::vector<Layout> layouts() const;

  // The index of the field with exactly this name, or of a hidden column.
  std::optional<size_t> find(std::string_view name) const;
  std::optional<size_t> find(HiddenColumn column) const;
  bool has_changes() const { return find(HiddenColumn::sign).has_value(); }
  bool is_timed() const { return find(HiddenColumn::event_time).has_value(); }

  Schema visible() const { return {fields, open}; }
  std::vector<std::string> names() const;  // Without the markers.
  std::vector<DataType> types() const;

  bool operator==(const Schema&) const = default;
};

}  // namespace swell
