// The logical types of columns and expressions: what a value means, apart from how it is stored.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/layout.hpp"

namespace swell {

// The numbers are part of the wire format.
enum class TypeId : uint8_t {
  null = 0,  // The type of NULL, and of a column whose input held no value. It fits any other type.
  boolean = 1,
  int64 = 2,
  float64 = 3,
  string = 4,         // UTF-8.
  date = 5,           // Days since 1970-01-01.
  timestamp = 6,      // Nanoseconds since 1970-01-01T00:00:00Z.
  json = 7,           // The text of one JSON value, on one line.
  state = 8,          // What a partial aggregate sends to its final one. No query can name it.
  decimal = 9,        // The number times ten to the power of its scale.
  timestamp_us = 10,  // Microseconds since 1970, in the years 0 to 9999.
  time = 11,          // Nanoseconds since midnight.
  interval = 12,
  blob = 13,
  list = 14,       // See data/items.hpp.
  structure = 15,  // The same.
  marker = 16,     // See Field::is_marker(). No query can name it.
};

inline constexpr int max_precision = 38;
inline constexpr int max_int64_precision = 18;

struct Member;

// It is as cheap to copy as a pointer, since equal lists of members are stored once, for ever.
struct DataType {
  constexpr DataType(TypeId type_id = TypeId::null) : id(type_id) {}

  static constexpr DataType decimal(int precision, int scale) {
    DataType type = TypeId::decimal;
    type.precision = static_cast<uint8_t>(precision);
    type.scale = static_cast<uint8_t>(scale);
    return type;
  }
  static DataType list_of(DataType item);
  static DataType struct_of(std::vector<Member> members);

  DataType item() const;                    // The type of a list's items.
  std::span<const Member> members() const;  // A struct's members. A list has one, with no name.
  // The place of the struct's member with exactly this name, or else in another letter case.
  std::optional<size_t> find(Text name) const;

  constexpr Layout layout() const {
    switch (id) {
      case TypeId::null:
        return Layout::none;
      case TypeId::boolean:
      case TypeId::marker:
        return Layout::byte;
      case TypeId::int64:
      case TypeId::date:
      case TypeId::timestamp:
      case TypeId::timestamp_us:
      case TypeId::time:
        return Layout::int64;
      case TypeId::float64:
        return Layout::float64;
      case TypeId::decimal:
        return precision <= max_int64_precision ? Layout::int64 : Layout::int128;
      case TypeId::interval:
        return Layout::interval;
      case TypeId::string:
      case TypeId::json:
      case TypeId::state:
      case TypeId::blob:
      case TypeId::list:
      case TypeId::structure:
        return Layout::text;
    }
    __builtin_unreachable();
  }

  constexpr auto operator<=>(const DataType&) const = default;

  TypeId id;
  uint8_t precision = 0;  // A decimal's digits in all. `scale` counts those after the point.
  uint8_t scale = 0;
  const std::vector<Member>* children = nullptr;
};

struct Member {
  std::string name;
  DataType type;

  auto operator<=>(const Member&) const = default;
};

inline DataType DataType::item() const { return children->front().type; }
inline std::span<const Member> DataType::members() const {
  return children ? std::span(*children) : std::span<const Member>();
}

constexpr bool is_text(DataType type) { return type == TypeId::string || type == TypeId::json; }
constexpr bool is_decimal(DataType type) { return type.id == TypeId::decimal; }
constexpr bool is_list(DataType type) { return type.id == TypeId::list; }
constexpr bool is_struct(DataType type) { return type.id == TypeId::structure; }
constexpr bool is_nested(DataType type) { return is_list(type) || is_struct(type); }
constexpr bool is_number(DataType type) {
  return type == TypeId::int64 || type == TypeId::float64 || is_decimal(type);
}
constexpr bool is_timestamp(DataType type) {
  return type == TypeId::timestamp || type == TypeId::timestamp_us;
}
// A point in time.
constexpr bool is_moment(DataType type) { return type == TypeId::date || is_timestamp(type); }

// How many lists and structs lie one inside another.
size_t depth_of(DataType type);

// As a query spells it: "bool", "decimal(12,2)", "struct(sku string)[]".
std::string name_of(DataType type);
// As DuckDB does: "BOOLEAN", "DECIMAL(12,2)", "STRUCT(sku VARCHAR)[]".
std::string sql_name_of(DataType type);
// The words that a query may start a type with.
std::vector<std::string> type_names();
// A decimal or a struct comes with no details.
std::optional<DataType> type_named(Text name);

}  // namespace swell
