// Skips some rows, passes on so many, and finishes.
#pragma once

#include <memory>

#include "engine/graph/operator.hpp"

namespace swell {

std::unique_ptr<Operator> make_limit(uint64_t offset, uint64_t rows);

}  // namespace swell
