// The `socket` source, which listens for any number of TCP clients. Each client is a split.
#pragma once

#include <memory>

#include "engine/graph/scanner.hpp"
#include "format/core/read_options.hpp"
#include "transport/net/address.hpp"

namespace swell {

std::unique_ptr<Scanner> make_socket_source(Address address, ReadOptions options);

}  // namespace swell
