#include "deploy/query/cluster.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "deploy/query/files.hpp"
#include "deploy/query/setting.hpp"
#include "engine/data/suggestion.hpp"

namespace swell {
namespace {

constexpr Duration min_timeout = std::chrono::milliseconds(10);

std::optional<double> read_cores(const Setting& node) {
  return node["cores"] ? std::optional(node["cores"].number(0.01, 65536)) : std::nullopt;
}

std::vector<Peer> read_peers(const Setting& nodes) {
  std::vector<Peer> peers;
  for (const Setting& node : nodes.members()) {
    node.allow({"address", "cores"}, {"ssh", "metrics"});
    read_cores(node);
    const std::string text = node["address"].text();
    const auto address = Address::parse(text);
    if (!address) node["address"].refuse("found " + quote(text) + R"(, expected "HOST:PORT")");
    if (const auto same = std::ranges::find(peers, *address, &Peer::address); same != peers.end()) {
      node["address"].refuse("node " + quote(same->name) + " has the same address");
    }
    peers.push_back({node.key(), *address});
  }
  return peers;
}

std::string read_secret(const Setting& setting) {
  const std::filesystem::path path = setting.file();
  std::string secret;
  try {
    secret = read_small_file(path);
  } catch (const UsageError& error) {
    setting.refuse(error.what());
  }
  secret.erase(secret.find_last_not_of("\r\n") + 1);
  if (secret.empty()) setting.refuse(path.string() + " is empty");
  return secret;
}

}  // namespace

double Cluster::cores_for(size_t node, double usable) const {
  if (node < cores.size() && cores[node]) return std::min(usable, *cores[node]);
  if (nodes.empty()) return usable;
  const Address& own = nodes[node].address;
  return usable / static_cast<double>(std::ranges::count_if(nodes, [&own](const Peer& peer) {
           return peer.address.host == own.host ||
                  (peer.address.is_loopback() && own.is_loopback());
         }));
}

Cluster read_cluster(const Document& file, const std::vector<std::string>& names) {
  const Setting root(file);
  check_version(root);
  root.allow({"version", "secret_file", "nodes", "connect_timeout", "peer_timeout"}, {"tls"});
  Cluster cluster;
  const std::vector<Peer> listed = read_peers(root["nodes"]);
  for (const std::string& name : names) {
    const auto found = std::ranges::find(listed, name, &Peer::name);
    if (found == listed.end()) {
      root["nodes"].refuse("the query runs on node " + quote(name) + ", which is not listed");
    }
    cluster.nodes.push_back(*found);
    cluster.cores.push_back(read_cores(root["nodes"][name]));
    if (!root["secret_file"] && !found->address.is_loopback()) {
      root["secret_file"].refuse(
          fmt::format("this key is required, since {} is not loopback", found->address.text()));
    }
  }
  if (const auto secret = root["secret_file"]) cluster.secret = read_secret(secret);
  if (const auto timeout = root["connect_timeout"]) {
    cluster.connect_timeout = timeout.duration(min_timeout);
  }
  if (const auto timeout = root["peer_timeout"])
    cluster.peer_timeout = timeout.duration(min_timeout);
  return cluster;
}

}  // namespace swell
