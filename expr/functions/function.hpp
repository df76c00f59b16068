// The functions and operators that take fixed types, and give null for a null argument.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "expr/evaluate/operation.hpp"

namespace swell::expr {

// For each argument, its value if it is a constant string.
using Constants = std::span<const std::optional<Text>>;

struct Function {
  Text name;  // In lower case if it is called by name.
  std::vector<DataType> parameters;
  Operation operation;
  // If present, makes the operation for one call. Throws Fault if a constant is wrong.
  Operation (*prepare)(Constants) = nullptr;
};

using Functions = std::vector<Function>;

// The families, each in a file of its own.
Functions number_functions();
Functions text_functions();
Functions like_functions();
Functions regexp_functions();
Functions time_functions();

// The forms of one function, preferred first. None if there is no such function.
std::span<const Function> overloads_of(Text name);
// Those that are called by name, other spellings included.
std::vector<std::string> function_names();

}  // namespace swell::expr
