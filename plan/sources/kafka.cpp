// The `kafka` source.
#include "data/calendar.hpp"
#include "data/suggestion.hpp"
#include "format/avro/avro_decoder.hpp"
#include "format/core/change_words.hpp"
#include "format/text/text_records.hpp"
#include "plan/formats/formats.hpp"
#include "plan/formats/reading_keys.hpp"
#include "plan/logical/kind.hpp"
#include "plan/servers/kafka_keys.hpp"
#include "source/kafka/kafka_source.hpp"

namespace swell {
namespace {

// In the order of MetadataColumn::Kind, each with the types that it may have, the default first.
const std::vector<std::pair<std::string, std::vector<DataType>>>& metadata_kinds() {
  using enum TypeId;
  static const std::vector<std::pair<std::string, std::vector<DataType>>> kinds{
      {"timestamp", {timestamp, timestamp_us, int64}},
      {"key", {string, blob}},
      {"topic", {string}},
      {"partition", {int64}},
      {"offset", {int64}},
      {"headers", {json, string}}};
  return kinds;
}

Setting::Names metadata_names() {
  Setting::Names names;
  for (const auto& [name, types] : metadata_kinds()) names.push_back(name);
  return names;
}

MetadataColumn read_metadata_column(const Setting& entry, const ReadOptions& read) {
  const Setting::Names names = metadata_names();
  const auto kind = static_cast<size_t>(std::ranges::find(names, entry.text()) - names.begin());
  const std::vector<DataType>& types = metadata_kinds()[kind].second;
  MetadataColumn column{static_cast<MetadataColumn::Kind>(kind), {entry.key(), types[0]}};
  const auto is_it = [&](const Field& field) { return equal_in_any_case(field.name, entry.key()); };
  const auto listed = std::ranges::find_if(read.columns, is_it);
  if (listed == read.columns.end() && entry.is_in_script() && read.lists_columns)
    entry.refuse("the table lists its columns; add this one to that list");
  if (listed == read.columns.end()) return column;
  if (std::ranges::count(types, listed->type) == 0)
    entry.refuse(fmt::format("the column is listed as {}, and a message's {} is a {}",
                             name_of(listed->type), entry.text(), name_of(types[0])));
  column.field = *listed;
  if (!read.infer) column.place = listed - read.columns.begin();
  return column;
}

// Takes those that are listed out of `read`.
std::vector<MetadataColumn> read_metadata(const Setting& source, ReadOptions& read) {
  std::vector<MetadataColumn> columns;
  if (source["primary_key"] && !source["changes"])
    columns.push_back({MetadataColumn::Kind::change, read.columns[0], 0});
  if (source["metadata"] && source["changes"])
    source["metadata"].refuse("a delete would not have the metadata of its row; leave it out");
  for (const Setting& entry : source["metadata"].members())
    columns.push_back(read_metadata_column(entry, read));
  std::ranges::stable_sort(columns, {},
                           [](const auto& each) { return each.place.value_or(SIZE_MAX); });
  for (const MetadataColumn& column : columns) std::erase(read.columns, column.field);
  return columns;
}

void read_start(const Setting& source, KafkaSourceOptions& options) {
  const std::string start = source["start"] ? source["start"].text() : "earliest";
  options.starts_at_committed = start == "committed";
  if (options.starts_at_committed && !source["group"])
    source["start"].refuse("it goes on from the offsets of a `group`, and none is named");
  if (start == "earliest" || options.starts_at_committed) return;
  const std::optional<Moment> time = parse_moment(start);
  if (!time && start != "latest")
    source["start"].expected("earliest, latest, committed, or a time such as 2026-01-31T09:00:00Z");
  constexpr int64_t ns_per_ms = 1'000'000;
  options.start =
      time ? std::max<int64_t>(saturated(time->epoch_ns() / ns_per_ms), 0) : kafka::latest;
}

KafkaSourceOptions::MakeDecoder decoders_for(const KafkaServers& servers,
                                             const std::vector<std::string>& topics) {
  if (!servers.registry)
    return [](ReadOptions read, const StopEvent&) { return make_text_decoder(std::move(read)); };
  std::vector<std::string> subjects;
  std::ranges::transform(topics, std::back_inserter(subjects), subject_of);
  return [registry = *servers.registry, subjects](ReadOptions read, const StopEvent& stop) {
    return avro::make_decoder(std::move(read), registry, subjects, stop);
  };
}

LogicalSource read_kafka_source(const Setting& source, const NodeOptions& node) {
  const KafkaServers servers = read_kafka_servers(source);
  KafkaSourceOptions options{servers.properties, {}, servers.retry};
  const Setting topics = source["topic"];
  for (const Setting& topic : topics.is_list() ? topics.items() : std::vector{topics}) {
    if (std::ranges::count(options.topics, topic.text()) > 0)
      topic.refuse(quote(topic.text()) + " is in the list twice");
    options.topics.push_back(read_topic(topic));
  }
  if (source["group"] && source["group"].text().empty()) source["group"].expected("a name");
  if (source["group"]) options.properties["group.id"] = source["group"].text();
  read_start(source, options);
  options.ends_at_latest = static_cast<bool>(source["until"]);
  options.make_decoder = decoders_for(servers, options.topics);
  if (source["primary_key"] && !source["changes"]) options.json_format = formats()[0].make(source);

  SourceReading reading = read_reading_keys(source,
                                            {.live = !options.ends_at_latest,
                                             .skips_bad_rows = true,
                                             .has_messages = true,
                                             .takes_only_text = true},
                                            node.batch_rows);
  options.metadata = read_metadata(source, reading.options);
  LogicalSource made = logical_source_of(reading, [options](ReadOptions read) {
    check_properties(options.properties, kafka::Role::consumer);
    return make_kafka_source(options, std::move(read));
  });
  made.starts_at_end = options.start == kafka::latest;
  made.modules = servers.modules;
  made.has_server = true;
  made.why_single.reset();
  if (reading.options.infer)
    made.why_single =
        R"(each node would infer columns of its own, unless all are listed, with "infer": false)";
  if (reading.changes) made.why_single = "a source of changes runs on one node";
  return made;
}

}  // namespace

SourceKind kafka_source() {
  using namespace value;
  return {"kafka", "Reads Kafka topics",
          Keys{{"topic", some_texts(), "One topic, or a list", required},
               {"start", text(), "earliest, latest, committed or a time, if no checkpoint says"},
               {"until", choice({"latest"}), "Ends at the offsets that are the last at the start"},
               {"group", text(), "The consumer group that is told the offsets"},
               {"metadata", map_of(choice(metadata_names())),
                "Columns for a message's timestamp, key, topic, partition, offset or headers"}} +
              kafka_keys() + reading_keys({avro_format}),
          read_kafka_source};
}

}  // namespace swell
