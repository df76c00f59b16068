// Drops a share of a stream's rows. Which ones depends only on the seed and on their places in it.
#pragma once

#include <cstdint>
#include <memory>

#include "engine/graph/operator.hpp"

namespace swell {

// `fraction` is from 0 to 1.
std::unique_ptr<Operator> make_shed(double fraction, uint64_t seed);

}  // namespace swell
