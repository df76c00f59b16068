// The metrics endpoint: /metrics, /healthz and /readyz.
#pragma once

#include <vector>

#include "deploy/monitor/http_server.hpp"
#include "deploy/monitor/inquiry.hpp"
#include "plan/settings/document.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/net/address.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

// Throws std::runtime_error.
Descriptor listen_for_metrics(Address address);

// Answers one of those three paths. False for any other.
bool answer_for_metrics(const std::string& path, const TakeSnapshots& take, const Respond& respond);

void serve_metrics(ControlLoop& loop, Descriptor listener, TakeSnapshots take);

}  // namespace swell
