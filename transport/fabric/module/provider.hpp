// Finds the provider that a query names, on the node's own address.
#pragma once

#include <string>
#include <vector>

#include "transport/fabric/module/handles.hpp"

namespace swell::fabric {

// Connected endpoints if the provider has them, and else reliable datagrams. Never another
// provider than the one named. Throws Unavailable.
Owned<fi_info> find_provider(const TransportOptions& options);

// The names worth trying: those that Swell is written for, and any other that the library has.
std::vector<std::string> provider_names();

}  // namespace swell::fabric
