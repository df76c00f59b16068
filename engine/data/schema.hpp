// The names and types of a stream's columns. Every column is nullable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace swell {

// The numbers are part of the wire format.
enum class Type : uint8_t {
  null = 0,       // The whole input held no value, so the column fits any type. It has no buffers.
  boolean = 1,    // uint8_t, 0 or 1.
  int64 = 2,      // int64_t.
  float64 = 3,    // double, always finite.
  string = 4,     // UTF-8.
  date = 5,       // int64_t, days since 1970-01-01.
  timestamp = 6,  // int64_t, nanoseconds since 1970-01-01T00:00:00Z.
  json = 7,       // The text of one JSON value, on one line.
};

constexpr bool is_text(Type type) { return type == Type::string || type == Type::json; }

// The bytes of one value; 0 for text and for Type::null.
constexpr size_t width_of(Type type) {
  if (type == Type::null || is_text(type)) return 0;
  return type == Type::boolean ? 1 : 8;
}

// As a query spells it: "bool", "int64" and so on.
std::string_view name_of(Type type);
// The types that a query may name, which Type::null is not.
std::vector<std::string> type_names();
std::optional<Type> type_named(std::string_view name);

struct Field {
  std::string name;
  Type type = Type::null;
  // For a column from a nested JSON object, the keys that lead to it; `name` is these joined by
  // dots. Empty for any other column, even if its name holds a dot.
  std::vector<std::string> path = {};

  bool operator==(const Field&) const = default;
};

// The numbers are part of the wire format.
enum class Timing : uint8_t {
  none = 0,
  rows = 1,  // A batch has one more column than the fields: each row's time, which is never null.
  windows = 2,   // Likewise, and the rows of one time are the results of windows that end then.
  sessions = 3,  // Likewise, but those need not have begun together.
};

struct Schema {
  std::vector<Field> fields;
  // The input was empty and named no columns, so any name may be used, as a column of Type::null.
  // Such a stream has no rows.
  bool open = false;
  Timing timing = Timing::none;

  bool is_timed() const { return timing != Timing::none; }
  // Those of the columns of a batch, with that of the times.
  std::vector<Type> types() const;

  // The index of the column with exactly this name.
  std::optional<size_t> find(std::string_view name) const;
  std::vector<std::string> names() const;

  bool operator==(const Schema&) const = default;
};

}  // namespace swell
