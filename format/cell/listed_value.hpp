// How a value of a format with types of its own, such as Avro or Parquet, takes a column's type.
#pragma once

#include <string>

#include "data/data_type.hpp"
#include "data/datum.hpp"

namespace swell {

// As a cast, but no number loses a fraction to fit an integer, and text and bytes stand for each
// other as they are. Text may view `room`, in `value` too. Throws BadRow.
Datum as_listed(const Datum& value, DataType from, DataType to, std::string& room);

// The usual text for its 16 bytes, which views `room`.
Text spelt_uuid(Text bytes, std::string& room);

}  // namespace swell
