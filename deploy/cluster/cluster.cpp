#include "deploy/cluster/cluster.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "plan/settings/files.hpp"
#include "plan/settings/setting.hpp"

namespace swell {
namespace {

constexpr Duration min_timeout = std::chrono::milliseconds(10);

std::optional<double> read_cores(const Setting& node) {
  return node["cores"] ? std::optional(node["cores"].number()) : std::nullopt;
}

std::optional<Address> read_metrics(const Setting& node) {
  return node["metrics"] ? std::optional(node["metrics"].address()) : std::nullopt;
}

std::string read_listen(const Setting& node) {
  if (!node["listen"]) return "";
  std::string host = node["listen"].text();
  if (std::ranges::count(host, ':') == 1 || !Address::parse(Address{host, 1}.text()))
    node["listen"].refuse("found " + quote(host) +
                          R"(, expected a host with no port, such as "0.0.0.0")");
  return host;
}

std::string read_ssh(const Setting& node, const std::string& by_default) {
  if (!node["ssh"]) return by_default;
  std::string target = node["ssh"].text();
  // ssh may put it into a ProxyCommand, for a shell to read.
  if (target.empty() || target.starts_with('-') ||
      target.find_first_of(" \t\r\n\"'`$\\;&|<>(){}") != std::string::npos) {
    node["ssh"].refuse(
        "found " + quote(target) +
        R"(, expected "HOST", "USER@HOST" or "ssh://USER@HOST:PORT"; options go in ~/.ssh/config)");
  }
  return target;
}

std::vector<Peer> read_peers(const Setting& nodes, const std::vector<std::string>& names,
                             const AssignAddress& place) {
  std::vector<Setting> all = nodes.members();
  for (const std::string& name : names) {
    if (place && !nodes[name]) all.push_back(nodes[name]);
  }
  std::vector<Peer> peers;
  for (const Setting& node : all) {
    read_listen(node);
    read_ssh(node, "");
    const Address address =
        place && !node["address"] ? place(peers.size(), all.size()) : node["address"].address();
    if (const auto same = std::ranges::find(peers, address, &Peer::address); same != peers.end()) {
      node["address"].refuse("node " + quote(same->name) + " has the same address");
    }
    peers.push_back({node.key(), address});
  }
  return peers;
}

// systemd gives a service its own copy of a file that it could not otherwise read.
std::string read_credential(const Setting& setting) try {
  const char* folder = std::getenv("CREDENTIALS_DIRECTORY");
  const std::filesystem::path path = setting.file();
  std::error_code ignored;
  return read_small_file(
      folder && exists(folder / path.filename(), ignored) ? folder / path.filename() : path);
} catch (const UsageError& error) {
  if (!setting.is_text()) throw;
  setting.refuse(error.what());
}

std::string read_secret(const Setting& setting) {
  std::string secret = read_credential(setting);
  secret.erase(secret.find_last_not_of("\r\n") + 1);
  if (secret.empty()) setting.refuse(setting.file().string() + " is empty");
  return secret;
}

std::shared_ptr<const Tls> read_tls(const Setting& tls) {
  TlsFiles files{read_credential(tls["ca"]), read_credential(tls["certificate"]),
                 read_credential(tls["key"])};
  try {
    return std::make_shared<Tls>(std::move(files));
  } catch (const std::runtime_error& error) {
    tls.refuse(error.what());
  }
}

}  // namespace

void Cluster::shift_ports(size_t by) {
  const auto shift = [by](Address& address) {
    if (address.port + by > UINT16_MAX)
      throw UsageError(fmt::format("there is no port {} above {}", by, address.text()));
    address.port = static_cast<uint16_t>(address.port + by);
  };
  for (Peer& node : nodes) shift(node.address);
  for (auto& address : metrics) {
    if (address) shift(*address);
  }
}

double Cluster::cores_for(size_t node, double usable) const {
  if (node < cores.size() && cores[node]) return std::min(usable, *cores[node]);
  return usable / static_cast<double>(nodes_on_host_of(node));
}

size_t Cluster::nodes_on_host_of(size_t node) const {
  if (nodes.empty()) return 1;
  const Address& own = nodes[node].address;
  return static_cast<size_t>(std::ranges::count_if(nodes, [&own](const Peer& peer) {
    return peer.address.host == own.host || (peer.address.is_loopback() && own.is_loopback());
  }));
}

std::vector<std::filesystem::path> files_of_cluster(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files{path};
  if (std::error_code ignored; !is_regular_file(path, ignored)) return files;
  try {
    const Document file(path);
    const Setting root(file);
    if (root["secret_file"]) files.push_back(root["secret_file"].file());
    for (const Setting& each : root["tls"].members()) files.push_back(each.file());
  } catch (const UsageError&) {
    return files;  // Whoever reads it next says what is wrong.
  }
  return files;
}

std::vector<std::string> nodes_listed_in(const Document& file) {
  std::vector<std::string> names;
  for (const Setting& node : Setting(file)["nodes"].members()) names.push_back(node.key());
  return names;
}

ValueType cluster_type() {
  using namespace value;
  const ValueType node = object({
      {"address", address(), "Where the others call it; optional under Slurm"},
      {"cores", number(0.01, 65536), "Its share of its machine"},
      {"ssh", text(), "[USER@]HOST; by default the host of `address`"},
      {"metrics", address(), "Where to serve metrics"},
      {"listen", text(), "The host to listen on, if it is not that of `address`"},
  });
  const ValueType tls = object({
      {"ca", path(), "The authority that signs every node's certificate", required},
      {"certificate", path(), "This node's certificate", required},
      {"key", path(), "This node's private key", required},
  });
  return document({
      {"secret_file", path(), "Required unless every address is loopback"},
      {"nodes", map_of(node), "By name"},
      {"connect_timeout", duration(min_timeout),
       "How long a node waits for the others at the start"},
      {"peer_timeout", duration(min_timeout), "How long a node may be silent before it is lost"},
      {"tls", tls, "PEM files"},
  });
}

Cluster read_cluster(const Document& file, const std::vector<std::string>& names) {
  return read_cluster(file, names, nullptr);
}

Cluster read_cluster(const Document& file, const std::vector<std::string>& names,
                     const AssignAddress& place) {
  const Setting root(file);
  cluster_type().check(root);

  Cluster cluster;
  if (const auto tls = root["tls"]) cluster.tls = read_tls(tls);
  const std::vector<Peer> listed = read_peers(root["nodes"], names, place);
  for (const std::string& name : names) {
    const auto found = std::ranges::find(listed, name, &Peer::name);
    if (found == listed.end()) {
      root["nodes"].refuse(
          "the query runs on node " + quote(name) + ", which is not listed" +
          (name == "local"
               ? "; to use other nodes, name them in the query's `node` keys or in runtime.parallel"
               : ""));
    }
    const Setting node = root["nodes"][name];
    cluster.nodes.push_back(*found);
    cluster.cores.push_back(read_cores(node));
    cluster.metrics.push_back(read_metrics(node));
    cluster.listen.push_back(read_listen(node));
    cluster.ssh.push_back(read_ssh(node, found->address.host));
    if (!root["secret_file"] && node["address"] && !found->address.is_loopback()) {
      root["secret_file"].refuse(
          fmt::format("this key is required, since {} is not loopback", found->address.text()));
    }
  }
  if (const auto secret = root["secret_file"]) cluster.secret = read_secret(secret);
  if (const auto timeout = root["connect_timeout"]) {
    cluster.connect_timeout = timeout.duration();
  }
  if (const auto timeout = root["peer_timeout"]) cluster.peer_timeout = timeout.duration();
  return cluster;
}

}  // namespace swell
