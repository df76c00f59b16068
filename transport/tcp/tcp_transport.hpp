// The TCP transport: many frames to a system call, and none copied outside the kernel.
#pragma once

#include <memory>

#include "transport/core/transport.hpp"

namespace swell {

std::unique_ptr<Transport> make_tcp_transport(const LinkOptions& options);

std::unique_ptr<Connection> make_tcp_connection(Socket socket, size_t frame_bytes);

}  // namespace swell
