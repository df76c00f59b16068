// One sender gives the same messages to several processes, each of which reads every byte.
#pragma once

#include <optional>

#include "transport/core/instant.hpp"
#include "transport/shm/channel.hpp"

namespace swell::bench {

struct Broadcast {
  size_t receivers = 4;
  size_t message_bytes = 4096;  // A multiple of 8.
  size_t total_bytes = size_t{64} << 20;
  shm::Sizes sizes = {};
};

struct Timing {
  Duration elapsed;  // Until every receiver has it all.
  Duration sender_cpu;
};

// Over a channel, or without `publishing` over a pipe to each receiver. Throws std::runtime_error
// if any receiver's sum is wrong.
Timing time_broadcast(const Broadcast& broadcast, std::optional<shm::Publishing> publishing);

}  // namespace swell::bench
