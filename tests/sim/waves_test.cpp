// `wait: auto` on whole queries: the budget is spent once, wherever that is, and buys fewer wakes.
#include <deque>

#include "tests/sim/expectations.hpp"

namespace swell::sim {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t wave_seeds = SWELL_SEEDS / 10;
constexpr Duration budget = WaitOptions().latency_budget;

Settings defaults(size_t nodes) { return {std::vector<NodeOptions>(nodes), 128 << 10, 50us}; }

// Adds a row every `gap`, from `from` until `until`.
void pace(Feed& feed, Duration gap, Duration from, Duration until) {
  for (Duration at = from; at < until; at += gap) feed.due.emplace_back(at);
  feed.offered = std::ssize(feed.due);
}

Duration longest_latency(const Collected& out, const std::deque<Feed>& feeds) {
  Duration longest{};
  for (size_t i = 0; i < out.rows.size(); ++i) {
    const Feed& feed = feeds[out.rows[i] / 1'000'000];
    longest = std::max(longest, out.times[i] - feed.due[out.rows[i] - feed.first]);
  }
  return longest;
}

// How many times the sink, which is the last part of its node, was handed something.
uint64_t handovers(Cluster& cluster, NodeId node) {
  return cluster.node(node).lanes().back()->traffic().pushes;
}

TEST_CASE("the budget holds over any number of hops, as the rate steps, and then all is still") {
  const uint64_t seed = GENERATE(range(uint64_t{0}, wave_seeds));
  const NodeId hops = GENERATE(2, 8);
  CAPTURE(seed, hops);
  std::deque<Feed> feeds(1);
  pace(feeds[0], 1ms, 10ms, 300ms);
  pace(feeds[0], 100us, 300ms, 400ms);
  pace(feeds[0], 40ms, 400ms, 800ms);
  pace(feeds[0], 1ms, 800ms, 1s);
  pace(feeds[0], 1s, 2s, 3s);
  Scenario scenario(seed, hops + 1);
  Collected out;
  StreamId stream = scenario.source(0, feeds[0]);
  for (NodeId node = 1; node < hops; ++node) stream = scenario.filter(node, stream, "n >= 0");
  scenario.sink(hops, stream, out);
  Settings settings = defaults(hops + 1);
  // Whichever node is the first that may hold rows does so.
  const NodeId first_to_hold = seed % 3;
  for (NodeId node = 0; node < first_to_hold; ++node) settings.nodes[node].wait.latency_budget = {};

  Cluster cluster(scenario.graph, settings, seed);
  cluster.settle();  // It would not return with a timer running.
  require_rows(out, feeds[0].offered);
  CHECK(longest_latency(out, feeds) <= budget);
  CHECK(out.times.back() - feeds[0].due.back() < 1ms);
  CHECK(handovers(cluster, hops) < out.rows.size() / 4);
}

TEST_CASE("a receiver gathers many thin streams, and does not hold one that comes in waves") {
  const uint64_t seed = GENERATE(range(uint64_t{0}, wave_seeds));
  CAPTURE(seed);
  constexpr NodeId senders = 20;
  Scenario scenario(seed, senders + 1);
  std::deque<Feed> feeds(senders);
  std::vector<StreamId> streams;
  for (NodeId node = 0; node < senders; ++node) {
    feeds[node].first = 1'000'000 * int64_t{node};
    // The first starts late, and none of its rows passes until it is in waves.
    pace(feeds[node], node == 0 ? 1ms : 20ms,
         node == 0 ? 300ms + static_cast<int>(seed) * 1ms : 10ms + node * 1ms, 1s);
    streams.push_back(scenario.filter(node, scenario.source(node, feeds[node]), "n > 50"));
  }
  Collected out;
  scenario.sink(senders, scenario.merge(senders, streams), out);

  Cluster cluster(scenario.graph, defaults(senders + 1), seed);
  cluster.settle();
  int64_t offered = 0;
  for (const Feed& feed : feeds) offered += feed.offered;
  CHECK(std::ssize(out.rows) == offered - 51);
  CHECK(longest_latency(out, feeds) <= budget);
  CHECK(handovers(cluster, senders) < 300);
}

}  // namespace
}  // namespace swell::sim
