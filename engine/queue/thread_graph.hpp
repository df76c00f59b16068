// A node's threads and the queues between them, as the queue controller searches them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace swell {

struct QueueEnds {
  size_t producer;
  size_t consumer;
};

// A thread that is the slowest on some path from a source to a sink.
struct Bottleneck {
  size_t thread;
  std::vector<size_t> queues;  // Its own on such paths, inputs first.
};

class ThreadGraph {
 public:
  // Where queues form a loop, the queue that closes the loop lies on no path.
  ThreadGraph(size_t threads, std::vector<QueueEnds> queues);

  size_t threads() const { return inputs_.size(); }
  const std::vector<QueueEnds>& queues() const { return queues_; }

  // The slowest first. There may be exponentially many paths, but this visits each queue thrice.
  std::vector<Bottleneck> bottlenecks(std::span<const double> slowness) const;

 private:
  std::vector<QueueEnds> queues_;
  // Each thread's queues, but for those that close a loop.
  std::vector<std::vector<size_t>> inputs_;
  std::vector<std::vector<size_t>> outputs_;
  std::vector<size_t> order_;  // Each thread before those that it feeds.
};

}  // namespace swell
