// Structs. All but their making is found through the registry.
#pragma once

#include "expr/evaluate/operation.hpp"

namespace swell::expr {

// Takes a value for each member. With `has_marker` they follow a nested object's marker, and the
// struct is null where they all are.
Operation struct_packing(DataType type, bool has_marker);

}  // namespace swell::expr
