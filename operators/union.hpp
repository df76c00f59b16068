// Merges streams, matching their columns by name. A column that an input lacks is null in its rows.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"

namespace swell {

// The names, one for each input in order, are for error messages.
std::unique_ptr<Operator> make_union(std::vector<std::string> input_names);

}  // namespace swell
