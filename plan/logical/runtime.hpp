// The `runtime` section of a query.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/node/node.hpp"
#include "plan/settings/keys.hpp"
#include "transport/catalog/transports.hpp"

namespace swell {

struct Runtime {
  std::vector<NodeOptions> options;  // For each node.
  TransportOptions transport;        // For a node on loopback.
  std::optional<Address> shared_metrics;
  std::vector<std::optional<Address>> metrics;  // For each node.
  std::vector<NodeId> parallel = {};
  std::optional<Duration> state_ttl = {};
};

ValueType runtime_type();

// `runtime` has been checked against runtime_type(). Throws UsageError.
Runtime read_runtime(const Setting& runtime, const std::vector<std::string>& nodes);

// As a query spells them.
const char* name_of(WaitMode mode);
const char* name_of(QueueMode mode);

}  // namespace swell
