// The TCP transport: many frames to a system call, and none copied outside the kernel.
#pragma once

#include <cstddef>
#include <memory>

#include "transport/core/connection.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

// Takes over a connected stream socket.
std::unique_ptr<Connection> make_tcp_connection(Descriptor socket, size_t frame_bytes);

}  // namespace swell
