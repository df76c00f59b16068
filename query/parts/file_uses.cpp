#include "query/parts/file_uses.hpp"

#include <nlohmann/json.hpp>

#include "client/s3/s3_path.hpp"
#include "transport/core/secrets.hpp"

namespace swell {

void FileUse::move_to(const std::filesystem::path& path, Json& root) const {
  (is_table ? root[section][part]["table"] : root[section][part])["path"] = path.string();
}

std::vector<FileUse> file_uses(const LogicalPlan& plan) {
  std::vector<FileUse> uses;
  for (const PlanNode& node : plan.nodes) {
    const LogicalSource* source = node.source();
    const auto path = source ? source->path : node.sink() ? node.sink()->path : std::nullopt;
    if (!path || path == "/dev/stdin" || path == "/dev/stdout") continue;
    // Each node finds such a path in its own environment.
    if (concealed(*path) != *path) continue;
    for (const NodeId host : node.placement) {
      uses.push_back({node.name, host, !source, source && source->live, node.setting["path"].text(),
                      absolute(*path), source && source->is_table,
                      node.id.substr(0, node.id.find('.'))});
    }
  }
  return uses;
}

void move_checkpoints(const LogicalPlan& plan, Json& root, const std::filesystem::path& path) {
  const auto& options = plan.runtime.checkpoint;
  if (!options || is_s3(options->path) ||
      (path.empty() && concealed(options->path) != options->path))
    return;
  root["runtime"]["checkpoint"]["path"] = (path.empty() ? absolute(options->path) : path).string();
}

}  // namespace swell
