// The functions of strings. All but concatenation are found through function.hpp.
#pragma once

#include "expr/evaluate/operation.hpp"

namespace swell::expr {

// Takes any number of strings, so that a long run of || copies each byte once.
Operation concatenation();

}  // namespace swell::expr
