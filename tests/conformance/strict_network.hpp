// A Network within one thread that forgives nothing that RDMA hardware would not. It throws on a
// message with no posted buffer or outside registered memory, is often busy, reads a send only
// just before completing it, and reports completions out of order.
#pragma once

#include <memory>

#include "transport/posted/endpoint.hpp"

namespace swell::conformance {

// It can register `lockable` bytes for an endpoint.
std::unique_ptr<Network> make_strict_network(size_t lockable = SIZE_MAX);

}  // namespace swell::conformance
