// An experiment's results as one page of HTML, which needs no script and no other file.
#pragma once

#include <string>

#include "deploy/experiment/results.hpp"

namespace swell {

std::string render_report(const Experiment& experiment, const Json& setup, const Runs& runs);

}  // namespace swell
