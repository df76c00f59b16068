// The `runtime` section of a query.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/node/node.hpp"
#include "plan/settings/keys.hpp"
#include "transport/catalog/transports.hpp"

namespace swell {

struct CheckpointOptions {
  std::filesystem::path path;
  Duration every = std::chrono::seconds(1);
  bool suspends = true;  // On a stop.
  uint64_t restarts = 10;
  std::vector<std::string> drop_state = {};
  bool uses_role = false;        // For a path in S3.
  uint64_t restarts_so_far = 0;  // For the figures. Whoever starts the nodes again counts it.
};

enum class GovernorGoal { none, keep_up, edp, ed2p };

struct GovernorOptions {
  GovernorGoal goal = GovernorGoal::none;
  std::filesystem::path profile = {};  // If empty, the one that was saved on the node's host.
};

struct Runtime {
  std::vector<NodeOptions> options;  // For each node.
  TransportOptions transport;        // For a node on loopback.
  std::optional<Address> shared_metrics;
  std::vector<std::optional<Address>> metrics;  // For each node.
  std::vector<NodeId> parallel = {};
  std::optional<Duration> state_ttl = {};
  std::optional<CheckpointOptions> checkpoint = {};
  std::vector<GovernorOptions> governors = {};  // For each node.
};

ValueType runtime_type();

// For whatever has a `path` that may be in S3.
Key s3_key();
// Throws UsageError.
bool uses_role(const Setting& part);

// `runtime` has been checked against runtime_type(). Throws UsageError.
Runtime read_runtime(const Setting& runtime, const std::vector<std::string>& nodes);

// As a query spells them.
const char* name_of(WaitMode mode);
const char* name_of(QueueMode mode);

}  // namespace swell
