// The lines of any number of TCP clients.
#pragma once

#include "operators/input/feed.hpp"
#include "transport/net/address.hpp"

namespace swell {

std::unique_ptr<Feed> make_socket_feed(Address address);

}  // namespace swell
