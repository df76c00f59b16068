// The names and types of a stream's columns. Every column is nullable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/data_type.hpp"

namespace swell {

struct Field {
  std::string name;
  DataType type = TypeId::null;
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
  // The input was empty and named no columns, so any name may be used, as a column of TypeId::null.
  // Such a stream has no rows.
  bool open = false;
  Timing timing = Timing::none;

  bool is_timed() const { return timing != Timing::none; }
  // Those of the columns of a batch, with that of the times.
  std::vector<Layout> layouts() const;

  // The index of the column with exactly this name.
  std::optional<size_t> find(std::string_view name) const;
  std::vector<std::string> names() const;
  std::vector<DataType> types() const;

  bool operator==(const Schema&) const = default;
};

}  // namespace swell
