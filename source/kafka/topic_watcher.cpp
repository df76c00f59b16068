#include "source/kafka/topic_watcher.hpp"

#include <poll.h>

#include <numeric>

#include "transport/core/log.hpp"

namespace swell {
namespace {

constexpr Duration look_interval = std::chrono::seconds(5);

}  // namespace

// A topic's partitions go to the copies in turn, from one that depends only on its name.
std::vector<kafka::Partition> partitions_of_share(kafka::Consumer& consumer,
                                                  const std::vector<std::string>& topics,
                                                  SourceShare share) {
  std::vector<kafka::Partition> own;
  for (const std::string& topic : topics) {
    size_t turn = std::accumulate(topic.begin(), topic.end(), size_t{0});
    for (int32_t number = 0, count = consumer.count_partitions(topic); number < count; ++number) {
      if (turn++ % share.count == share.index) own.push_back({topic, number});
    }
  }
  return own;
}

TopicWatcher::TopicWatcher(kafka::Consumer& consumer, const KafkaSourceOptions& options,
                           SourceShare share, kafka::Offsets ends, const EventFlag& news)
    : consumer_(consumer),
      options_(options),
      share_(share),
      news_(news),
      findings_{std::move(ends)} {}

TopicWatcher::~TopicWatcher() {
  stop_.set();
  request_.raise();
  thread_.join();
}

std::optional<TopicWatcher::Findings> TopicWatcher::take_news() {
  if (!has_news_.load()) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  has_news_.store(false);
  return findings_;
}

void TopicWatcher::commit(kafka::Offsets offsets) {
  const std::scoped_lock lock(mutex_);
  uncommitted_ = std::move(offsets);
  request_.raise();
}

void TopicWatcher::run() try {
  retry_.note_answer();
  for (Instant next_look = Clock::now() + look_interval; !stop_.is_set();) {
    std::array<pollfd, 2> watched{
        {{request_.descriptor(), POLLIN, 0}, {consumer_.event_descriptor(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), poll_timeout_ms(next_look));
    request_.lower();
    const bool has_failed = consumer_.serve_events();
    if (stop_.is_set()) break;
    if (has_failed) publish({findings_.ends, findings_.beginnings, false});
    const bool is_due = Clock::now() >= next_look;
    retry_.persist([&] { look(is_due); });
    if (is_due) next_look = Clock::now() + look_interval;
    tell_group();
  }
  tell_group();
} catch (const RetryCancelled&) {
  log_debug("{}: stopped during an outage", options_.retry.label);
} catch (const std::exception&) {
  const std::scoped_lock lock(mutex_);
  failure_ = std::current_exception();
  has_news_.store(true);
  news_.raise();
}

// A broker that is starting may deny a topic that it has, so no refusal is final here.
void TopicWatcher::look(bool for_partitions) try {
  std::vector<kafka::Partition> own;
  for (const auto& [partition, end] : findings_.ends) own.push_back(partition);
  if (for_partitions) own = partitions_of_share(consumer_, options_.topics, share_);
  Findings found{consumer_.offsets_at(own, kafka::latest), findings_.beginnings};
  std::erase_if(own, [this](const auto& partition) { return findings_.ends.contains(partition); });
  found.beginnings.merge(consumer_.offsets_at(own, kafka::earliest));
  found.ends.insert(findings_.ends.begin(), findings_.ends.end());
  publish(found);
} catch (const std::runtime_error& error) {
  publish({findings_.ends, findings_.beginnings, false});
  throw ServerAway(error.what());
}

// The group's offsets are only for others to look at, so no failure here ends the run.
void TopicWatcher::tell_group() {
  std::unique_lock lock(mutex_);
  kafka::Offsets offsets = std::exchange(uncommitted_, {});
  lock.unlock();
  try {
    if (!offsets.empty()) consumer_.commit(offsets);
  } catch (const std::runtime_error& error) {
    if (!std::exchange(has_warned_of_group_, true))
      log_warning("{}: cannot give the group its offsets: {}", options_.retry.label, error.what());
    lock.lock();
    uncommitted_.merge(offsets);
  }
}

void TopicWatcher::publish(const Findings& found) {
  if (found == findings_) return;
  const std::scoped_lock lock(mutex_);
  findings_ = found;
  has_news_.store(true);
  news_.raise();
}

}  // namespace swell
