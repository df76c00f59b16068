// Every row arrives once and in order, and nothing deadlocks or sleeps through its work.

#include "tests/sim/expectations.hpp"

namespace swell::sim {
namespace {

constexpr uint64_t seeds = SWELL_SEEDS;

bool even(int64_t n) { return n % 2 == 0; }
bool odd(int64_t n) { return n % 2 == 1; }

// Feeds several times what the graph can hold, and runs to the end.
void flood(const Scenario& scenario, Feed& feed, uint64_t seed) {
  const Settings settings = Settings::random(seed, scenario.graph.nodes.size());
  feed.offered = (seeds >= 200 ? 10 : 2) * rows_to_fill(scenario.graph, settings);
  feed.closed = true;
  Cluster cluster(scenario.graph, settings, seed);
  cluster.settle();
  require_success(cluster);
}

TEST_CASE("a chain") {
  const uint64_t seed = GENERATE(range(uint64_t{0}, seeds));
  CAPTURE(seed);
  Scenario scenario(seed, 4);
  Feed feed;
  Collected out;
  const StreamId all = scenario.filter(1, scenario.source(0, feed), "n >= 0");
  scenario.sink(3, scenario.filter(2, all, "n % 3 > 0"), out);
  flood(scenario, feed, seed);
  require_rows(out, feed.offered, [](int64_t n) { return n % 3 > 0; });
  CHECK(out.committed);
}

TEST_CASE("a diamond") {
  const uint64_t seed = GENERATE(range(seeds, 2 * seeds));
  CAPTURE(seed);
  Scenario scenario(seed, 4);
  Feed feed;
  Collected out;
  const StreamId in = scenario.source(0, feed);
  const auto [left, right] = seed % 2 == 0 ? std::pair(in, in) : scenario.split(0, in, "n % 2 = 0");
  const StreamId evens = scenario.filter(1, left, "n % 2 = 0");
  const StreamId odds = scenario.filter(2, right, "n % 2 = 1");
  scenario.sink(3, scenario.merge(3, {evens, odds}), out);
  flood(scenario, feed, seed);
  require_rows(out, feed.offered, any, even);
  require_rows(out, feed.offered, any, odd);
}

TEST_CASE("there and back and there again") {
  const uint64_t seed = GENERATE(range(2 * seeds, 3 * seeds));
  CAPTURE(seed);
  Scenario scenario(seed, 2);
  Feed feed;
  Collected out;
  const StreamId there = scenario.filter(1, scenario.source(0, feed), "n >= 0");
  scenario.sink(1, scenario.filter(0, there, "n >= 0"), out);
  flood(scenario, feed, seed);
  require_rows(out, feed.offered);
}

TEST_CASE("rows larger than the whole credit window") {
  const uint64_t seed = GENERATE(range(3 * seeds, 4 * seeds));
  CAPTURE(seed);
  const Settings settings = Settings::random(seed, 3);
  const LinkOptions& link = settings.nodes[0].link;
  Scenario scenario(seed, 3, 3 * link.buffers * link.frame_bytes + seed % 8);
  Feed feed{.offered = 160, .closed = true};
  Collected out;
  scenario.sink(2, scenario.filter(1, scenario.source(0, feed), "n % 2 = 1"), out);
  Cluster cluster(scenario.graph, settings, seed);
  cluster.settle();
  require_success(cluster);
  require_rows(out, feed.offered, odd);
}

TEST_CASE("a stalled sink holds back its own source, and no other") {
  const uint64_t seed = GENERATE(range(4 * seeds, 5 * seeds));
  CAPTURE(seed);
  Scenario scenario(seed, 3);
  Feed slow_feed;
  Feed fast_feed;
  Collected slow;
  Collected fast;
  scenario.sink(2, scenario.filter(1, scenario.source(0, slow_feed), "n >= 0"), slow, true);
  const Settings settings = Settings::random(seed, 3);
  const int64_t capacity = rows_to_fill(scenario.graph, settings);
  scenario.sink(2, scenario.filter(1, scenario.source(0, fast_feed), "n >= 0"), fast);
  Cluster cluster(scenario.graph, settings, seed);
  cluster.settle();

  cluster.stall(2, "write", true);
  slow_feed = fast_feed = {.offered = 3 * capacity, .closed = true};
  cluster.poke();
  cluster.settle();
  require_rows(fast, fast_feed.offered);
  CHECK(slow.rows.empty());
  CHECK(slow_feed.given <= capacity);

  cluster.stall(2, "write", false);
  cluster.settle();
  require_success(cluster);
  require_rows(slow, slow_feed.offered);
}

// Under steady traffic the next frame makes up for a missed wake-up. After a burst, none does.
TEST_CASE("each burst comes out whole before the next goes in") {
  const uint64_t seed = GENERATE(range(5 * seeds, 6 * seeds));
  CAPTURE(seed);
  Scenario scenario(seed, 3);
  Feed feed;
  Collected near;
  Collected far;
  const StreamId middle = scenario.filter(1, scenario.source(0, feed), "n >= 0");
  scenario.sink(0, middle, near);
  scenario.sink(2, scenario.filter(2, middle, "n % 2 = 0"), far, true);
  Cluster cluster(scenario.graph, Settings::random(seed, 3), seed);
  Dice dice(seed);
  for (int burst = 0; burst < 20; ++burst) {
    feed.offered += dice.pick<int64_t>({1, 1, 3, 40, 200});
    cluster.poke();
    cluster.settle();
    require_rows(near, feed.offered);
    require_rows(far, feed.offered, even);
  }
  CHECK_FALSE(cluster.outcomes());
}

}  // namespace
}  // namespace swell::sim
