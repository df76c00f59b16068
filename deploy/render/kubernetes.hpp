// A pod and a headless Service for each node, a ConfigMap with the query, and a Secret.
#pragma once

#include "deploy/render/bundle.hpp"

namespace swell {

// Of the cluster file's addresses only the ports are used, and there need be none.
Rendered render_kubernetes(const Document& query, const LogicalPlan& plan,
                           const Document& cluster_file, const std::string& image);

}  // namespace swell
