// Tries a transport within this process.
#pragma once

#include <memory>

#include "transport/core/instant.hpp"
#include "transport/core/transport.hpp"

namespace swell {

struct LinkEnds {
  std::unique_ptr<Connection> sender;
  std::unique_ptr<Connection> receiver;
};

// Opens both ends of one link, and waits for them. Throws ConnectionLost or Unavailable.
LinkEnds open_both_ends(Transport& transport, Duration patience,
                        std::optional<uint32_t> stream = {});

// Sends one frame over a link within this process. Throws if it does not arrive.
void self_test(Transport& transport, Duration patience);

}  // namespace swell
