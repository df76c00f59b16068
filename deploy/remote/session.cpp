#include "deploy/remote/session.hpp"

#include <cstring>

namespace swell {

std::string Order::encode() const {
  const auto length = static_cast<uint32_t>(body.size());
  return static_cast<char>(kind) +
         std::string(reinterpret_cast<const char*>(&length), sizeof length) + body;
}

std::optional<Order> Order::take(std::string& bytes) {
  uint32_t length = 0;
  constexpr size_t header = 1 + sizeof length;
  if (bytes.size() < header) return std::nullopt;
  std::memcpy(&length, &bytes[1], sizeof length);
  if (bytes.size() < header + length) return std::nullopt;
  Order order{static_cast<Kind>(bytes[0]), bytes.substr(header, length)};
  bytes.erase(0, header + length);
  return order;
}

// In CBOR, since a path or a secret need not be UTF-8.
std::string Job::encode() const {
  Json nodes = Json::array();
  for (size_t i = 0; i < cluster.nodes.size(); ++i) {
    nodes.push_back({{"name", cluster.nodes[i].name},
                     {"address", cluster.nodes[i].address.text()},
                     {"listen", cluster.listen[i]},
                     {"cores", cluster.cores[i].value_or(0)},
                     {"metrics", cluster.metrics[i] ? cluster.metrics[i]->text() : ""}});
  }
  Json job = {{"query_file", query_file},
              {"query", query},
              {"nodes", nodes},
              {"secret", cluster.secret},
              {"connect_timeout", cluster.connect_timeout.count()},
              {"peer_timeout", cluster.peer_timeout.count()},
              {"node", node},
              {"longest_silence", longest_silence.count()},
              {"log_level", log_level},
              {"shows_progress", shows_progress},
              {"restarts", restarts}};
  if (const auto& tls = cluster.tls)
    job["tls"] = {tls->files().ca, tls->files().certificate, tls->files().key};
  std::string bytes;
  Json::to_cbor(job, bytes);
  return bytes;
}

Job Job::decode(const std::string& bytes) {
  const Json job = Json::from_cbor(bytes);
  const auto duration = [&job](const char* key) { return Duration(job.at(key).get<int64_t>()); };
  Cluster cluster{{}, {}, job.at("secret"), duration("connect_timeout"), duration("peer_timeout")};
  for (const Json& node : job.at("nodes")) {
    cluster.nodes.push_back(
        {node.at("name"), Address::parse(node.at("address").get<std::string>()).value()});
    cluster.cores.push_back(node.at("cores") > 0 ? std::optional(node.at("cores").get<double>())
                                                 : std::nullopt);
    cluster.listen.push_back(node.at("listen"));
    cluster.metrics.push_back(Address::parse(node.at("metrics").get<std::string>()));
  }
  if (job.contains("tls"))
    cluster.tls = std::make_shared<Tls>(TlsFiles{job["tls"][0], job["tls"][1], job["tls"][2]});
  return {job.at("query_file"),
          job.at("query"),
          cluster,
          job.at("node"),
          duration("longest_silence"),
          job.at("log_level"),
          job.at("shows_progress"),
          job.at("restarts")};
}

}  // namespace swell
