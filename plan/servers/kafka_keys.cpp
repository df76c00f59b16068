#include "plan/servers/kafka_keys.hpp"

#include <nlohmann/json.hpp>

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "plan/settings/environment.hpp"
#include "transport/core/secrets.hpp"

namespace swell {
namespace {

// Exactly once rests on these.
std::optional<std::string> why_reserved(const std::string& name) {
  const std::map<std::string, const char*> reserved{
      {"bootstrap.servers", "set `brokers`"},
      {"metadata.broker.list", "set `brokers`"},
      {"group.id", "set `group`"},
      {"auto.offset.reset", "set `start`"},
      {"enable.auto.commit", "set `group`, which is given the offsets"},
      {"auto.commit.enable", "set `group`, which is given the offsets"},
      {"enable.auto.offset.store", "set `group`, which is given the offsets"},
      {"isolation.level", "a source reads only committed messages"},
      {"enable.partition.eof", "a source must hear of each partition's end"},
      {"delivery.report.only.error", "a sink must hear of each failure"}};
  const auto found = reserved.find(name.starts_with("topic.") ? name.substr(6) : name);
  return found == reserved.end() ? std::nullopt : std::optional<std::string>(found->second);
}

bool is_secret_property(Text name) {
  return std::ranges::any_of(
      std::array{"password", "secret", "key.pem", "jaas", "oauthbearer.config"},
      [name](Text word) { return name.find(word) != name.npos; });
}

// A script's `properties.sasl.username`, like that of --set, comes as nested objects.
void read_properties(const Setting& setting, const std::string& name, kafka::Properties& all) {
  if (setting.json().is_object()) {
    for (const Setting& member : setting.members())
      read_properties(member, name + (name.empty() ? "" : ".") + member.key(), all);
    return;
  }
  if (name.empty() || setting.is_list() || setting.json().is_null())
    setting.refuse(
        "expected names of librdkafka's properties, each with a text, number or boolean");
  if (const auto why = why_reserved(name)) setting.refuse("Swell sets this itself: " + *why);
  all[name] = setting.is_text() ? private_text(setting) : setting.json().dump();
  if (name.ends_with("acks") && all[name] == "0")
    setting.refuse("a sink must hear that each message has arrived");
  if (is_secret_property(name)) keep_secret(all[name], "***");
}

}  // namespace

Keys kafka_keys() {
  using namespace value;
  return {{"brokers", some_texts(), "host:port, of one broker or several with commas", required},
          {"registry", text(), "The URL of the schema registry, for Avro"},
          {"properties", map_of(any()), "For librdkafka, such as those of TLS and SASL"},
          retry_key()};
}

KafkaServers read_kafka_servers(const Setting& part) {
  const Setting stated = part["brokers"];
  std::string brokers;
  for (const Setting& each : stated.is_list() ? stated.items() : std::vector{stated})
    brokers += (brokers.empty() ? "" : ",") + private_text(each);
  if (brokers.find_first_not_of(", ") == brokers.npos) stated.expected("host:port");
  KafkaServers servers{{}, read_retry(part, "the brokers " + brokers), {}, {kafka::module_name}};
  if (part["properties"]) read_properties(part["properties"], "", servers.properties);
  servers.properties["bootstrap.servers"] = brokers;

  const bool is_avro = part["format"] && part["format"].text() == avro_format;
  if (is_avro != static_cast<bool>(part["registry"]))
    part["registry"].refuse(is_avro ? "Avro needs the URL of a schema registry"
                                    : R"(it is for Avro; leave it out, or set "format": "avro")");
  if (!is_avro) return servers;
  if (part["changes"] && part["changes"].text() == "debezium")
    part["changes"].refuse("Debezium's envelope is read and written only as JSON");
  const ServerUrl url = read_url(part["registry"]);
  servers.registry = {url.whole, read_retry(part, "the schema registry " + url.origin)};
  servers.modules.emplace_back(http_module_name);
  return servers;
}

std::string read_topic(const Setting& topic) {
  constexpr size_t longest = 249;
  const std::string name = topic.text();
  const auto is_legal = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '_' || c == '-';
  };
  if (name.empty() || name.size() > longest || !std::ranges::all_of(name, is_legal))
    topic.expected("the name of one topic, with only letters, digits, '.', '_' and '-'");
  return name;
}

// Without brokers, the trial client calls nobody.
void check_properties(kafka::Properties properties, kafka::Role role) try {
  properties.erase("bootstrap.servers");
  kafka::library().check(properties, role);
} catch (const ServerRefusal& refusal) {
  throw QueryError("properties", refusal.what());
}

}  // namespace swell
