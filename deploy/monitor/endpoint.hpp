// The metrics endpoint: /metrics, /healthz and /readyz.
#pragma once

#include <vector>

#include "plan/settings/document.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/net/address.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

// Gives, now or later, a snapshot of each node that the endpoint speaks for. One that did not
// answer has only `trouble`.
using TakeSnapshots = std::function<void(std::function<void(std::vector<Json>)>)>;

// Throws std::runtime_error.
Descriptor listen_for_metrics(Address address);

void serve_metrics(ControlLoop& loop, Descriptor listener, TakeSnapshots take);

}  // namespace swell
