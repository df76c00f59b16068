// The words and the figures that a report has for each cell of a grid.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deploy/experiment/chart.hpp"
#include "deploy/experiment/results.hpp"

namespace swell {

// "runtime.wait" is "Wait", and "sources.load.tuple_bytes" is "Tuple bytes of load".
std::string title_of(const std::string& path);

// A number is written as the figures are, unless two of the axis's values would then look alike.
std::string spell_value(const Json& value, const Axis& axis);

// The settings that vary, and that the cell has.
std::string describe_cell(const Experiment& experiment, const GridCell& cell);

// For each cell, of the figure that each run has at that JSON pointer.
std::vector<std::optional<Spread>> spreads_at(const std::string& pointer,
                                              const Experiment& experiment, const Runs& runs);

}  // namespace swell
