// One end of a link on UCX: tagged messages, on a worker of its own.
#pragma once

#include <memory>

#include <ucp/api/ucp.h>

#include "transport/core/interface.hpp"
#include "transport/posted/endpoint.hpp"

namespace swell::ucx {

std::unique_ptr<Endpoint> make_endpoint(ucp_context_h context, const SocketAddress& local,
                                        size_t max_pieces, const EndpointOptions& options);

}  // namespace swell::ucx
