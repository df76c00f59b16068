#include "source/kafka/kafka_position.hpp"

#include <fmt/format.h>

#include "transport/core/bytes.hpp"

namespace swell {

std::string KafkaPosition::encode() const {
  ByteWriter out;
  out.put_text(cluster);
  out.put_text(columns);
  out.put(static_cast<uint32_t>(next.size()));
  for (const auto& [partition, offset] : next) {
    out.put_text(partition.topic);
    out.put(partition.number);
    out.put(offset);
    out.put_optional(ends.contains(partition) ? std::optional(ends.at(partition)) : std::nullopt);
    const auto witness = witnesses.find(partition);
    out.put_optional(witness == witnesses.end() ? std::nullopt
                                                : std::optional(witness->second.offset));
    if (witness != witnesses.end()) out.put(witness->second.time);
  }
  return out.text();
}

KafkaPosition KafkaPosition::decode(const std::string& bytes) {
  KafkaPosition all;
  for (ByteReader in(bytes); in.remaining() > 0;) {
    all.cluster = in.get_text();
    all.columns = in.get_text();
    for (auto count = in.get<uint32_t>(); count > 0; --count) {
      const kafka::Partition partition{in.get_text(), in.get<int32_t>()};
      // A copy that was stopped before it had opened holds the old offsets of all.
      all.next[partition] = std::max(all.next[partition], in.get<int64_t>());
      if (const auto end = in.get_optional<int64_t>()) all.ends[partition] = *end;
      if (const auto offset = in.get_optional<int64_t>())
        all.witnesses[partition] = {*offset, in.get<int64_t>()};
    }
  }
  return all;
}

bool KafkaPosition::has_topic(const std::string& topic) const {
  const auto first = next.lower_bound({topic, 0});
  return first != next.end() && first->first.topic == topic;
}

std::string KafkaPosition::in_words() const {
  std::string words = next.empty() ? "no partition" : "";
  std::string topic;
  for (const auto& [partition, offset] : next) {
    if (std::exchange(topic, partition.topic) != partition.topic)
      words += fmt::format("{}{} at", words.empty() ? "" : "; ", topic);
    words += fmt::format(" {}:{}", partition.number, offset);
  }
  return words;
}

}  // namespace swell
