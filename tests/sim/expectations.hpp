// What the simulated tests expect of a run.
#pragma once

#include <functional>
#include <vector>

#include "tests/catch.hpp"
#include "tests/sim/cluster.hpp"
#include "tests/sim/scenario.hpp"

namespace swell::sim {

using Keep = std::function<bool(int64_t)>;

inline bool any(int64_t /*n*/) { return true; }

// Among the rows that `among` picks out, exactly those below `end` arrived: once, whole and in
// order.
inline void require_rows(const Collected& collected, int64_t end, const Keep& expected = any,
                         const Keep& among = any) {
  std::vector<int64_t> wanted;
  for (int64_t n = 0; n < end; ++n) {
    if (expected(n) && among(n)) wanted.push_back(n);
  }
  std::vector<int64_t> got;
  std::ranges::copy_if(collected.rows, std::back_inserter(got), among);
  REQUIRE(got.size() == wanted.size());
  REQUIRE(std::ranges::mismatch(got, wanted).in1 - got.begin() == std::ssize(got));
  REQUIRE(collected.damaged == 0);
}

// Every node has left, and they agree on how the run ended.
inline Outcome agreed_outcome(const Cluster& cluster) {
  const auto outcomes = cluster.outcomes();
  REQUIRE(outcomes);
  const Outcome& first = outcomes->front();
  for (const Outcome& outcome : *outcomes) {
    REQUIRE(outcome.signal == first.signal);
    REQUIRE(outcome.failure.value_or(Failure()).message ==
            first.failure.value_or(Failure()).message);
  }
  return first;
}

inline void require_success(const Cluster& cluster) {
  const Outcome outcome = agreed_outcome(cluster);
  REQUIRE(outcome.failure.value_or(Failure()).message.empty());
  REQUIRE(outcome.signal == 0);
}

// More rows than the whole graph can hold at once, in its lanes, windows, queues and pipes.
inline int64_t rows_to_fill(const Graph& graph, const Settings& settings) {
  const LinkOptions& link = settings.nodes[0].link;
  size_t items = 0;
  for (const NodeOptions& node : settings.nodes) items = std::max(items, node.lanes.items);
  const size_t links = graph.links().size();
  // A frame in the pipe has already spent its credit, and one in the queue too.
  const size_t frames = links * (link.buffers + items + 2);
  const size_t batches = (graph.parts.size() + links) * (items + 1);
  constexpr size_t usual_row_bytes = 24;  // The mean is 26, before any header.
  return static_cast<int64_t>(frames * link.frame_bytes / usual_row_bytes +
                              batches * Feed::max_batch_rows);
}

}  // namespace swell::sim
