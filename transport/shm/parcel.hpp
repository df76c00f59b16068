// A few bytes and descriptors, passed over a Unix socket in one piece. Neither call waits.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "transport/core/bytes.hpp"
#include "transport/core/descriptor.hpp"

namespace swell::shm {

// At most two descriptors. Throws std::system_error.
void send_parcel(const Descriptor& socket, Bytes bytes,
                 std::initializer_list<int> descriptors = {});

// Fills `bytes`, and gives the descriptors; or nothing, if no parcel has come. Throws
// ConnectionLost at the end of the socket, and Malformed if the parcel is of another size than
// expected.
std::optional<std::vector<Descriptor>> receive_parcel(const Descriptor& socket,
                                                      std::span<std::byte> bytes,
                                                      size_t descriptors);

}  // namespace swell::shm
