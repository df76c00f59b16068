// The transports, by name. A named one is used or is an error: only `auto` falls back,
// from `shm` to `tcp`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "transport/core/transport.hpp"

namespace swell {

std::vector<std::string> transport_names();

// All three may load a library, so call them before starting any thread. All throw Unavailable.

std::unique_ptr<Transport> make_transport(const TransportOptions& options);
// Does the part of make_transport() that forked processes can share.
void preload_transport(const TransportOptions& options);
// Empty for a transport that does not read `provider`.
std::vector<std::string> providers_of(const TransportOptions& options);

}  // namespace swell
