// How the values of a column are written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/time_text.hpp"

namespace swell {

// The decimal mark. While it is unknown, a number may have a point, but no comma. Once it is known,
// the other mark may stand between thousands.
enum class DecimalMark : uint8_t { unknown, point, comma };

// What a query says of all the values of a source.
struct Conventions {
  DecimalMark decimal = DecimalMark::unknown;
  std::optional<std::vector<std::string>> nulls = {};  // In place of NA and the like.
  TimeText times = {};
};

inline const Conventions no_conventions;

// A source's conventions, and what its sample has shown of one column.
struct Notation {
  DecimalMark decimal = DecimalMark::unknown;
  DateOrder order = DateOrder::unknown;
  const Conventions* conventions = &no_conventions;
  YearPlan years = {};
  TimeSequence* sequence = nullptr;  // The column's times so far, if its values are read in order.
};

}  // namespace swell
