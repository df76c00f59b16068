// The `kafka` sink.
#include "format/avro/avro_encoder.hpp"
#include "plan/formats/change_keys.hpp"
#include "plan/logical/kind.hpp"
#include "plan/servers/kafka_keys.hpp"
#include "sink/kafka/kafka_sink.hpp"

namespace swell {
namespace {

MessageOptions read_messages(const Setting& sink, const KafkaServers& servers) {
  if (servers.registry) refuse_keys_of_other_formats(sink, nullptr);
  const std::vector<std::string> primary_key = sink["primary_key"].texts();
  MessageOptions options{
      servers.registry ? avro::encoders(*servers.registry, subject_of(sink["topic"].text()))
                       : line_encoders(output_format(sink, sink_text_format(sink))),
      line_encoders(formats()[0].make(sink)), sink["key"] ? sink["key"].texts() : primary_key};
  // A tombstone deletes whatever has its key, so that must be the row's own.
  using enum MessageOptions::Deletes;
  if (!primary_key.empty() && std::ranges::is_permutation(options.key, primary_key))
    options.deletes = is_debezium(sink) ? both : sink["changes"] ? rows : tombstones;
  return options;
}

LogicalSink read_kafka_sink(const Setting& sink, bool /*query_is_live*/) {
  const KafkaServers servers = read_kafka_servers(sink);
  const std::string delivery = sink["delivery"] ? sink["delivery"].text() : "";
  const KafkaSinkOptions options{servers.properties, read_topic(sink["topic"]), servers.retry,
                                 read_messages(sink, servers), delivery == "at_least_once"};
  return {.make =
              [options](bool) {
                check_properties(options.properties, kafka::Role::producer);
                return make_kafka_sink(options);
              },
          .blocks = true,
          .writes_text = !servers.registry,
          .modules = servers.modules,
          .needs_checkpoints = delivery == "exactly_once",
          .changes = read_written_changes(sink)};
}

}  // namespace

SinkKind kafka_sink() {
  return {"kafka", "Writes to a Kafka topic",
          Keys{input_key(),
               {"topic", value::text(), "The topic", required},
               {"key", value::some_texts(), "The columns of each message's key"},
               delivery_key()} +
              kafka_keys() + sink_format_keys({avro_format}),
          read_kafka_sink};
}

}  // namespace swell
