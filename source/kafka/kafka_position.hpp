// Where a Kafka source is, as a checkpoint holds it.
#pragma once

#include <string>

#include "client/kafka/kafka_client.hpp"

namespace swell {

struct KafkaPosition {
  // A message that has been read. A topic that is made again has another at that offset.
  struct Witness {
    int64_t offset;
    int64_t time;
  };

  std::string cluster;
  std::string columns;  // See RecordDecoder::save().
  kafka::Offsets next;
  kafka::Offsets ends;  // Where a bounded source ends, for the same partitions as `next`.
  std::map<kafka::Partition, Witness> witnesses = {};

  std::string encode() const;
  // Joins the positions of all the copies.
  static KafkaPosition decode(const std::string& bytes);

  bool has_topic(const std::string& topic) const;
  std::string in_words() const;
};

}  // namespace swell
