// The operations that order values of any one type, or that ask about nulls.
#pragma once

#include <span>

#include "expr/evaluate/operation.hpp"

namespace swell::expr {

// `symbol` is one of = <> < <= > >=.
Operation comparison(Text symbol, DataType type);
// Whether the argument is one of `constants`, which are not null. They are copied.
Operation membership(DataType type, std::span<const Vector> constants);
// The least or the greatest of any number of arguments, without those that are null.
Operation extremum(bool greatest, DataType type);

Operation negation();
Operation null_test();
// Like <>, but takes null as a value.
Operation distinction(DataType type);

}  // namespace swell::expr
