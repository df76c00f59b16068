// A report's charts of CPU against latency, and of latency's distribution.
#pragma once

#include "deploy/experiment/cell_figures.hpp"

namespace swell {

// A panel's cells are those of `blank`'s series, each with one for each of its places.
std::string render_trade_off(const Chart& blank, size_t first_cell, const Experiment& experiment,
                             const Runs& runs);

// A chart for each place, with a line for each series; or with one series, a line for each place.
std::string render_distributions(const Chart& blank, size_t first_cell,
                                 const Experiment& experiment, const Runs& runs);

}  // namespace swell
