// Conversions from one type to another.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "expr/evaluate/operation.hpp"

namespace swell::expr {

enum class OnFailure { fault, null };

// Nothing if no value of `from` could be converted. The types differ, and neither is TypeId::null.
std::optional<Operation> conversion(DataType from, DataType to,
                                    OnFailure on_failure = OnFailure::fault);

// From int64 to float64, with a fault for a value that would be rounded.
Operation exact_float64();

// The type that stands for both with no CAST, if there is one.
std::optional<DataType> wider(DataType a, DataType b);

}  // namespace swell::expr
