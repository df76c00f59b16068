// A non-temporal copy into a link's channel. The channel is larger than a core's cache and is read
// by another core, so the destination's cache lines are never local.
#pragma once

#include "transport/core/bytes.hpp"

namespace swell::shm {

// As copy_bytes(), but it does not first fetch the lines that it is about to write over.
std::span<std::byte> copy_past_cache(Bytes from, std::span<std::byte> to);

}  // namespace swell::shm
