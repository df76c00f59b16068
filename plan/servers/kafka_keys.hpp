// What Kafka's source and sink have in common.
#pragma once

#include <optional>

#include "client/kafka/kafka_client.hpp"
#include "format/avro/schema_registry.hpp"
#include "plan/servers/server_keys.hpp"

namespace swell {

inline constexpr const char* avro_format = "avro";

// Besides the topic and the format's keys.
Keys kafka_keys();

// Each of these throws UsageError.

struct KafkaServers {
  kafka::Properties properties;  // With the brokers.
  RetryOptions retry;
  std::optional<avro::RegistryOptions> registry;  // If the format is Avro.
  std::vector<std::string> modules;
};

KafkaServers read_kafka_servers(const Setting& part);
std::string read_topic(const Setting& topic);

// Loads the module, and has it look at the properties. Throws QueryError or Unavailable.
void check_properties(kafka::Properties properties, kafka::Role role);

// Under which a registry keeps the schemas of a topic's values.
inline std::string subject_of(const std::string& topic) { return topic + "-value"; }

}  // namespace swell
