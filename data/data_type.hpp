// The logical types of columns and expressions: what a value means, apart from how it is stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/layout.hpp"

namespace swell {

// The numbers are part of the wire format.
enum class TypeId : uint8_t {
  null = 0,  // Of NULL, and of a column whose input held no value. It fits any other type.
  boolean = 1,
  int64 = 2,
  float64 = 3,
  string = 4,     // UTF-8.
  date = 5,       // Days since 1970-01-01.
  timestamp = 6,  // Nanoseconds since 1970-01-01T00:00:00Z.
  json = 7,       // The text of one JSON value, on one line.
  state = 8,      // What a partial aggregate sends to its final one. No query can name it.
};

struct DataType {
  constexpr DataType(TypeId type_id = TypeId::null) : id(type_id) {}

  constexpr Layout layout() const {
    switch (id) {
      case TypeId::null:
        return Layout::none;
      case TypeId::boolean:
        return Layout::byte;
      case TypeId::int64:
      case TypeId::date:
      case TypeId::timestamp:
        return Layout::int64;
      case TypeId::float64:
        return Layout::float64;
      case TypeId::string:
      case TypeId::json:
      case TypeId::state:
        return Layout::text;
    }
    __builtin_unreachable();
  }

  constexpr auto operator<=>(const DataType&) const = default;

  TypeId id;
};

constexpr bool is_text(DataType type) { return type == TypeId::string || type == TypeId::json; }

// As a query spells it: "bool", "int64" and so on.
std::string_view name_of(DataType type);
// The types that a query may name.
std::vector<std::string> type_names();
std::optional<DataType> type_named(std::string_view name);

}  // namespace swell
