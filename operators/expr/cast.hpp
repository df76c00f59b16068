// Conversions from one type to another.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "operators/expr/kernel.hpp"

namespace swell::expr {

enum class OnFailure { fault, null };

// Nothing if no value of `from` could be converted. The types differ, and neither is Type::null.
std::optional<Operation> conversion(Type from, Type to, OnFailure on_failure = OnFailure::fault);

// From int64 to float64, with a fault for a value that would be rounded.
Operation exact_float64();

// The type that stands for both with no CAST, if there is one.
std::optional<Type> wider(Type a, Type b);

// One value, for an error message.
std::string describe(const Vector& vector, size_t row);

}  // namespace swell::expr
