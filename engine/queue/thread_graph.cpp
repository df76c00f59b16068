#include "engine/queue/thread_graph.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace swell {
namespace {

// In the reverse of the order in which a depth-first search from the sources leaves them. Only a
// queue that closes a loop leads backwards in it.
std::vector<size_t> flow_order(size_t threads, const std::vector<QueueEnds>& queues) {
  std::vector<std::vector<size_t>> unvisited(threads);
  std::vector<bool> fed(threads);
  for (const auto& [producer, consumer] : queues) {
    unvisited[producer].push_back(consumer);
    fed[consumer] = true;
  }
  std::vector<size_t> roots(threads);
  std::iota(roots.begin(), roots.end(), 0);
  std::ranges::stable_partition(roots, [&fed](size_t thread) { return !fed[thread]; });

  std::vector<size_t> order;
  std::vector<size_t> path;
  std::vector<bool> reached(threads);
  const auto enter = [&](size_t thread) {
    if (!reached[thread]) path.push_back(thread);
    reached[thread] = true;
  };
  for (const size_t root : roots) {
    for (enter(root); !path.empty();) {
      if (auto& next = unvisited[path.back()]; next.empty()) {
        order.push_back(path.back());
        path.pop_back();
      } else {
        enter(next.back());
        next.pop_back();
      }
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

ThreadGraph::ThreadGraph(size_t threads, std::vector<QueueEnds> queues)
    : queues_(std::move(queues)),
      inputs_(threads),
      outputs_(threads),
      order_(flow_order(threads, queues_)) {
  std::vector<size_t> rank(threads);
  for (size_t i = 0; i < threads; ++i) rank[order_[i]] = i;
  for (size_t queue = 0; queue < queues_.size(); ++queue) {
    const auto& [producer, consumer] = queues_[queue];
    if (rank[producer] >= rank[consumer]) continue;
    outputs_[producer].push_back(queue);
    inputs_[consumer].push_back(queue);
  }
}

std::vector<Bottleneck> ThreadGraph::bottlenecks(std::span<const double> slowness) const {
  // For each thread, the slowest thread on its fastest way from a source, and to a sink.
  std::vector<double> upstream(threads());
  std::vector<double> downstream(threads());
  const auto extend = [&](std::vector<double>& ways, size_t thread,
                          const std::vector<size_t>& queues, size_t QueueEnds::* far_end) {
    double fastest = queues.empty() ? slowness[thread] : ways[queues_[queues[0]].*far_end];
    for (const size_t queue : queues) fastest = std::min(fastest, ways[queues_[queue].*far_end]);
    ways[thread] = std::max(fastest, slowness[thread]);
  };
  for (size_t i = 0; i < threads(); ++i) {
    const size_t first = order_[i];
    const size_t last = order_[threads() - 1 - i];
    extend(upstream, first, inputs_[first], &QueueEnds::producer);
    extend(downstream, last, outputs_[last], &QueueEnds::consumer);
  }

  std::vector<Bottleneck> found;
  for (const size_t thread : order_) {
    const double own = slowness[thread];
    if (upstream[thread] > own || downstream[thread] > own) continue;
    Bottleneck& bottleneck = found.emplace_back(Bottleneck{thread, {}});
    for (const size_t queue : inputs_[thread]) {
      if (upstream[queues_[queue].producer] <= own) bottleneck.queues.push_back(queue);
    }
    for (const size_t queue : outputs_[thread]) {
      if (downstream[queues_[queue].consumer] <= own) bottleneck.queues.push_back(queue);
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [&](const Bottleneck& each) { return slowness[each.thread]; });
  return found;
}

}  // namespace swell
