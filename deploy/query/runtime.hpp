// The `runtime` section of a query.
#pragma once

#include <string>
#include <vector>

#include "deploy/query/setting.hpp"
#include "engine/node/node.hpp"
#include "transport/core/transport.hpp"

namespace swell {

// The options of each of `nodes`.
std::vector<NodeOptions> read_runtime(const Setting& runtime,
                                      const std::vector<std::string>& nodes);

struct MetricsOptions {
  std::optional<Address> shared;
  std::vector<std::optional<Address>> of_node = {};
};

MetricsOptions read_metrics(const Setting& runtime, const std::vector<std::string>& nodes);

// For a node on loopback.
TransportOptions read_transport(const Setting& runtime);

// As a query spells them.
const char* name_of(WaitMode mode);
const char* name_of(QueueMode mode);

}  // namespace swell
