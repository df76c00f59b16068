// Makes a Transport of a Network. Over a link's socket each end offers its endpoint's address and
// token, and then says when its buffers are posted.
#pragma once

#include <memory>

#include "transport/core/transport.hpp"
#include "transport/posted/endpoint.hpp"

namespace swell {

std::unique_ptr<Transport> make_posted_transport(std::unique_ptr<Network> network,
                                                 const LinkOptions& options);

}  // namespace swell
