// The aggregate functions.
#pragma once

#include <string>

#include "operators/window/accumulator.hpp"

namespace swell {

struct AggregateCall {
  std::string function;  // One that expr::is_aggregate() knows.
  bool distinct = false;
  std::string text = {};  // As written, for messages.
};

// Of the column `argument`, which has the type `type`; count(*) has none. Null if the function does
// not take that type.
std::unique_ptr<Accumulator> make_accumulator(const AggregateCall& call,
                                              std::optional<size_t> argument, DataType type);

}  // namespace swell
