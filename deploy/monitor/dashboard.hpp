// What `swell top` shows: a table each of nodes, parts and links.
#pragma once

#include "deploy/monitor/activity.hpp"

namespace swell {

std::string draw_dashboard(const Activity& activity, size_t width);

}  // namespace swell
