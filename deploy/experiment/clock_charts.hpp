// The part of a report that predicts each cell's time and energy at other clocks.
#pragma once

#include <optional>
#include <string>

#include "deploy/experiment/results.hpp"
#include "deploy/power/profile.hpp"

namespace swell {

// Empty unless some run has counted its stalled cycles. There is energy only with a profile.
std::string render_clock_charts(const Experiment& experiment, const Runs& runs,
                                const std::optional<Profile>& profile);

}  // namespace swell
