// What the registry says to users: the list of functions, and advice on a name that it lacks.
#pragma once

#include <string>

#include "data/layout.hpp"

namespace swell::expr {

// In Markdown, of every function whose name holds `part`. Empty if none does.
std::string describe_functions(Text part);

// Offers another function only for a slip of the keyboard, or if it does the same job.
std::string advice_on_function(Text unknown);

}  // namespace swell::expr
