// The shared-memory transport. Whether two nodes can share memory is found out by trying, for each
// link.
#pragma once

#include <memory>

#include "transport/core/transport.hpp"

namespace swell {

// A link whose ends cannot share memory goes on over `fallback`, or without one is Unavailable.
std::unique_ptr<Transport> make_shm_transport(const TransportOptions& options,
                                              std::unique_ptr<Transport> fallback);

}  // namespace swell
