// Nodes' snapshots in Prometheus' text format.
#pragma once

#include <span>
#include <string>

#include "plan/settings/document.hpp"

namespace swell {

std::string prometheus_text(std::span<const Json> snapshots);

}  // namespace swell
