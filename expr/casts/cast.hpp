// Conversions from one type to another.
#pragma once

#include <optional>

#include "expr/evaluate/operation.hpp"

namespace swell::expr {

// What an int64 counts as beside a decimal.
inline constexpr DataType int64_as_decimal = DataType::decimal(19, 0);

// Nothing if no value of `from` could be converted. The types differ, and neither is TypeId::null.
std::optional<Operation> conversion(DataType from, DataType to,
                                    OnFailure on_failure = OnFailure::fault);
// With a fault for a value that would be rounded. Nothing if the plain conversion rounds none.
std::optional<Operation> lossless_conversion(DataType from, DataType to);

// The type that stands for both with no CAST, if there is one.
std::optional<DataType> wider(DataType a, DataType b);

}  // namespace swell::expr
