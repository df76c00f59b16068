// A service for each node, with the files that they read.
#pragma once

#include "deploy/render/bundle.hpp"

namespace swell {

// The units expect `folder`, this program and the query's files at the same paths on each host.
Rendered render_systemd(const Document& query, const LogicalPlan& plan, const Cluster& cluster,
                        const std::filesystem::path& folder);

}  // namespace swell
