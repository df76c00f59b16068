// How the values of a column are written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "operators/input/number_text.hpp"
#include "operators/input/time_text.hpp"

namespace swell {

// What a query says of all the values of a source.
struct Conventions {
  Decimal decimal = Decimal::unknown;
  std::optional<std::vector<std::string>> nulls = {};  // In place of NA and the like.
  TimeText times = {};
};

inline const Conventions no_conventions;

// With what a sample has shown of one column.
struct Notation {
  Decimal decimal = Decimal::unknown;
  DateOrder order = DateOrder::unknown;
  const Conventions* conventions = &no_conventions;
};

}  // namespace swell
