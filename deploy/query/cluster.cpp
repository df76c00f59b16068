#include "deploy/query/cluster.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "deploy/query/files.hpp"
#include "deploy/query/setting.hpp"
#include "engine/data/suggestion.hpp"

namespace swell {
namespace {

constexpr Duration min_timeout = std::chrono::milliseconds(10);

std::vector<Peer> read_peers(const Setting& nodes) {
  std::vector<Peer> peers;
  for (const Setting& node : nodes.members()) {
    node.allow({"address"}, {"ssh", "cores", "metrics"});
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
