// A pod and a headless Service for each node, a ConfigMap with the query, and a Secret.
#pragma once

#include "deploy/render/bundle.hpp"

namespace swell {

// Only the ports of the cluster file's addresses are used, and the file need have no addresses.
Rendered render_kubernetes(const Document& query, const LogicalPlan& plan,
                           const Document& cluster_file, const std::string& image);

}  // namespace swell
