#include "deploy/render/bundle.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "data/event_time.hpp"
#include "transport/core/sha256.hpp"

namespace swell {
namespace {

// A name that had to be changed ends in a hash of what it was.
std::string slug(const std::string& name) {
  constexpr size_t longest = 20;
  std::string text;
  for (const char c : name) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (plain) text += static_cast<char>(c | 0x20);
    if (!plain && !text.empty() && text.back() != '-') text += '-';
  }
  if (text == name && !text.empty() && text.size() <= longest && text.back() != '-') return text;
  text.resize(std::min(text.size(), longest - 7));
  return text + (text.empty() || text.back() == '-' ? "" : "-") + sha256_text(name).substr(0, 6);
}

}  // namespace

std::string label_of(const LogicalPlan& plan) { return "swell-" + slug(plan.name); }
std::string label_of(const LogicalPlan& plan, NodeId node) {
  return label_of(plan) + "-" + slug(plan.node_names[node]);
}

std::vector<RenderedFile> credentials_of(const Cluster& cluster) {
  std::vector<RenderedFile> files;
  if (!cluster.secret.empty()) files.push_back({"secret", cluster.secret, true});
  if (!cluster.tls) return files;
  const auto& [ca, certificate, key] = cluster.tls->files();
  files.insert(files.end(),
               {{"ca.pem", ca}, {"certificate.pem", certificate}, {"key.pem", key, true}});
  return files;
}

std::string cluster_file(const Cluster& cluster, const std::filesystem::path& folder) {
  Json root = {{"version", 1}};
  if (!cluster.secret.empty()) root["secret_file"] = folder / "secret";
  if (cluster.tls)
    root["tls"] = {{"ca", folder / "ca.pem"},
                   {"certificate", folder / "certificate.pem"},
                   {"key", folder / "key.pem"}};
  root["connect_timeout"] = spell_duration(cluster.connect_timeout);
  root["peer_timeout"] = spell_duration(cluster.peer_timeout);
  for (size_t i = 0; i < cluster.nodes.size(); ++i) {
    Json& node =
        root["nodes"][cluster.nodes[i].name] = {{"address", cluster.nodes[i].address.text()}};
    if (!cluster.listen[i].empty()) node["listen"] = cluster.listen[i];
    if (cluster.cores[i]) node["cores"] = *cluster.cores[i];
    if (cluster.metrics[i]) node["metrics"] = cluster.metrics[i]->text();
  }
  return json_file(root);
}

std::string json_file(const Json& root) try {
  return root.dump(2) + "\n";
} catch (const Json::type_error&) {
  throw UsageError("a path or a name is not UTF-8, so it cannot be written in JSON");
}

}  // namespace swell
