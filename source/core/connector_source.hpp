// Joins a connector and a format into one of the engine's sources.
#pragma once

#include <memory>

#include "engine/graph/scanner.hpp"
#include "format/core/format.hpp"

namespace swell {

// `options` has a format, or at least one candidate.
std::unique_ptr<Scanner> make_connector_source(std::unique_ptr<Connector> connector,
                                               ReadOptions options);

}  // namespace swell
