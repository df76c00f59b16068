// Sends messages to a topic, and bears with its brokers when they are away.
#pragma once

#include "sink/kafka/kafka_sink.hpp"

namespace swell {

class TopicWriter {
 public:
  // Checks that the topic is there. `stop` must outlive this. Throws as a Producer does.
  TopicWriter(const KafkaSinkOptions& options, kafka::Properties properties, bool is_resuming,
              const StopEvent& stop);

  kafka::Producer& producer() { return *producer_; }
  Retry& retry() { return retry_; }

  // Throws if the topic would refuse the message.
  void check(const OutgoingMessage& message) const;
  // Waits while the producer is full.
  void send(const OutgoingMessage& message);
  // Waits until the brokers have confirmed every message.
  void drain();
  // Looks for failures, and does not wait. Gives when it is to be called again.
  Instant tend(Instant now);

 private:
  void heed_topic(const std::string& topic, kafka::Properties properties);
  // True if no message is left to confirm.
  bool flush(Duration patience);

  Retry retry_;
  std::unique_ptr<kafka::Producer> producer_;
  size_t max_bytes_ = 0;  // The most bytes of a key and its value together.
  bool needs_keys_ = false;
  uint64_t sent_ = 0;
  uint64_t confirmed_ = 0;
  Instant stalled_since_ = never;
  Instant next_look_{};
};

}  // namespace swell
