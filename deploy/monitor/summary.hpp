// A run's figures in a few words, for the progress line and the closing summary.
#pragma once

#include <string>

#include "plan/settings/document.hpp"

namespace swell {

// Both take the result of run_figures().
std::string progress_line(const Json& figures);
// One line, then one for each measure sink. Ends with a newline.
std::string closing_summary(const Json& figures);

}  // namespace swell
