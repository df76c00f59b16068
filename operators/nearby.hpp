// Borealis' Resample: each left row, in order of time, followed by aggregates of the right rows
// that are near it. The second output is for late rows.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"
#include "transport/core/instant.hpp"

namespace swell {

struct NearbyOptions {
  Duration within;
  std::vector<std::string> select;
  std::string on = "true";
};

// Throws QueryError.
std::unique_ptr<Operator> make_nearby(const NearbyOptions& options);

}  // namespace swell
