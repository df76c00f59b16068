// What the files for systemd and for Kubernetes have in common.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "deploy/cluster/cluster.hpp"
#include "plan/logical/logical_plan.hpp"

namespace swell {

struct RenderedFile {
  std::string name;
  std::string text;
  bool is_secret = false;
};

struct Rendered {
  std::vector<RenderedFile> files;
  std::string next_steps;
};

// "swell-QUERY", and with "-NODE". Each is a DNS label, whatever the names hold, and no two nodes'
// are alike.
std::string label_of(const LogicalPlan& plan);
std::string label_of(const LogicalPlan& plan, NodeId node);

// The secret and the TLS files, by the names that cluster_file() gives them.
std::vector<RenderedFile> credentials_of(const Cluster& cluster);

// It looks for the credentials in `folder`.
std::string cluster_file(const Cluster& cluster, const std::filesystem::path& folder);

// Throws UsageError if it is not UTF-8.
std::string json_file(const Json& root);

}  // namespace swell
