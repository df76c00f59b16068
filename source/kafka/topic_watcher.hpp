// Asks the brokers about a source's topics, on a thread of its own, since each question may wait.
// It finds new partitions and the ends of all, tells the group its offsets, and notices an outage.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "engine/graph/scanner.hpp"
#include "source/kafka/kafka_options.hpp"
#include "transport/core/event_flag.hpp"

namespace swell {

// The partitions that one copy of a source reads. Throws as the consumer does.
std::vector<kafka::Partition> partitions_of_share(kafka::Consumer& consumer,
                                                  const std::vector<std::string>& topics,
                                                  SourceShare share);

class TopicWatcher {
 public:
  struct Findings {
    kafka::Offsets ends;             // The end of each partition in the share.
    kafka::Offsets beginnings = {};  // Only for partitions that were added since the start.
    bool is_current = true;          // No connection has failed since the brokers last answered.

    bool operator==(const Findings&) const = default;
  };

  // Raises `news` when the findings change. The references must outlive the watcher.
  TopicWatcher(kafka::Consumer& consumer, const KafkaSourceOptions& options, SourceShare share,
               kafka::Offsets ends, const EventFlag& news);
  // Tells the group any offsets that it has yet to.
  ~TopicWatcher();

  // Nothing unless they have changed. Throws if the brokers have been away for too long.
  std::optional<Findings> take_news();
  kafka::Offsets latest_ends() {
    const std::scoped_lock lock(mutex_);
    return findings_.ends;
  }

  // Sends each broker a request soon.
  void wake_brokers() { request_.raise(); }
  void commit(kafka::Offsets offsets);

 private:
  void run();
  void look(bool for_partitions);
  void tell_group();
  void publish(const Findings& found);

  kafka::Consumer& consumer_;
  const KafkaSourceOptions& options_;
  SourceShare share_;
  const EventFlag& news_;
  StopEvent stop_;
  EventFlag request_;
  Retry retry_{options_.retry, stop_};
  bool has_warned_of_group_ = false;

  std::atomic<bool> has_news_ = false;
  std::mutex mutex_;  // For the next three. Only the thread writes the first two.
  Findings findings_;
  std::exception_ptr failure_;
  kafka::Offsets uncommitted_;

  std::thread thread_{[this] { run(); }};
};

}  // namespace swell
