// Converts between the values of a user's code and those of columns.
#pragma once

#include <string>

#include "data/data_type.hpp"
#include "data/datum.hpp"
#include "swell/rows.hpp"

namespace swell {

template <class T>
constexpr TypeId type_for = std::same_as<T, bool>                 ? TypeId::boolean
                            : std::same_as<T, int64_t>            ? TypeId::int64
                            : std::same_as<T, double>             ? TypeId::float64
                            : std::same_as<T, Date>               ? TypeId::date
                            : std::same_as<T, Timestamp>          ? TypeId::timestamp
                            : std::same_as<T, types::Decimal>     ? TypeId::decimal
                            : std::same_as<T, types::TimestampUs> ? TypeId::timestamp_us
                            : std::same_as<T, types::Time>        ? TypeId::time
                            : std::same_as<T, types::Interval>    ? TypeId::interval
                            : std::same_as<T, types::Blob>        ? TypeId::blob
                            : std::same_as<T, types::List>        ? TypeId::list
                            : std::same_as<T, types::Struct>      ? TypeId::structure
                                                                  : TypeId::string;

// JSON is held as a string is.
constexpr bool is_held_as(DataType type, TypeId held) {
  return type.id == held || (type == TypeId::json && held == TypeId::string);
}

types::Value to_value(const Datum& datum, DataType type);

// The result may view `value` or `bytes`. Each throws std::invalid_argument for what the type
// cannot hold.
Datum to_datum(const types::Value& value, DataType type, std::string& bytes);
Datum text_datum(Text text, DataType type, std::string& bytes);

}  // namespace swell
