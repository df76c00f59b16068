// However a run ends, every node agrees, and only a whole result is committed.

#include <csignal>

#include "tests/sim/expectations.hpp"

namespace swell::sim {
namespace {

constexpr uint64_t ending_seeds = SWELL_SEEDS / 2;

TEST_CASE("a bad row at the source delivers the rows before it, and stops the other sources") {
  const uint64_t seed = GENERATE(range(uint64_t{0}, ending_seeds));
  CAPTURE(seed);
  Scenario scenario(seed, 3);
  Feed bad{.offered = 1000, .bad_row = static_cast<int64_t>(seed * 7)};
  Feed endless{.offered = INT64_MAX};
  Collected out;
  Collected other;
  scenario.sink(1, scenario.source(0, bad), out);
  scenario.sink(2, scenario.source(2, endless), other);
  Cluster cluster(scenario.graph, Settings::random(seed, 3), seed);
  cluster.settle();
  CHECK(agreed_outcome(cluster).failure.value().message == "part0: the bad row");
  require_rows(out, *bad.bad_row);
  require_rows(other, endless.given);
  CHECK_FALSE((out.committed || other.committed));
}

TEST_CASE("an operator delivers the rows before the one that it cannot compute") {
  const uint64_t seed = GENERATE(range(uint64_t{0}, ending_seeds));
  CAPTURE(seed);
  Scenario scenario(seed, 3);
  Feed feed{.offered = INT64_MAX};
  Collected out;
  const int64_t last_good = static_cast<int64_t>(seed) * 3;
  const std::string where = "n + " + std::to_string(INT64_MAX - last_good) + " > 0";
  scenario.sink(2, scenario.filter(1, scenario.source(0, feed), where), out);
  Cluster cluster(scenario.graph, Settings::random(seed, 3), seed);
  cluster.settle();
  CHECK_THAT(agreed_outcome(cluster).failure.value().message, mentions("overflow"));
  require_rows(out, last_good + 1);
}

TEST_CASE("a sink that refuses its columns on one node keeps every source from starting") {
  const uint64_t seed = GENERATE(range(uint64_t{0}, ending_seeds));
  CAPTURE(seed);
  Scenario scenario(seed, 3);
  Feed first{.offered = 10};
  Feed unrelated{.offered = 10};
  Collected wrong{.refuses_columns = true};
  Collected out;
  scenario.sink(1, scenario.filter(1, scenario.source(0, first), "n > 1"), wrong);
  scenario.sink(2, scenario.source(2, unrelated), out);
  Cluster cluster(scenario.graph, Settings::random(seed, 3), seed);
  cluster.settle();
  CHECK(agreed_outcome(cluster).failure.value().kind == Failure::Kind::query);
  CHECK(first.given + unrelated.given == 0);
  CHECK_FALSE(out.opened);
}

TEST_CASE("a source that is sampled late holds back only what it feeds") {
  const uint64_t seed = GENERATE(range(uint64_t{0}, ending_seeds));
  CAPTURE(seed);
  Scenario scenario(seed, 3);
  Feed early{.offered = 10, .closed = true};
  Feed late{.offered = 7, .closed = true};
  Collected first;
  Collected second;
  scenario.sink(2, scenario.source(1, early), first);
  scenario.sink(2, scenario.filter(1, scenario.source(0, late, 1), "n >= 0"), second);
  Cluster cluster(scenario.graph, Settings::random(seed, 3), seed);
  // Half of the time, its columns are known before the other parts are bound.
  if (seed % 2 == 0) {
    cluster.settle();
    CHECK(first.rows.size() == 10);
    CHECK_FALSE(second.opened);
  }
  cluster.sample(0, 1);
  cluster.settle();
  CHECK_FALSE(agreed_outcome(cluster).failure);
  CHECK(first.rows.size() == 10);
  CHECK(second.rows.size() == 7);
}

TEST_CASE("a signal at any moment drains what was read, and all sinks commit or none does") {
  const uint64_t seed = GENERATE(range(uint64_t{0}, 3 * ending_seeds));
  CAPTURE(seed);
  Scenario scenario(seed, 3);
  Feed feed{.offered = 30, .closed = true};
  Collected near;
  Collected far;
  const StreamId in = scenario.source(0, feed);
  scenario.sink(1, in, near);
  scenario.sink(2, in, far);
  Cluster cluster(scenario.graph, Settings::random(seed, 3), seed);
  cluster.settle(seed * 300 / ending_seeds);
  cluster.signal(seed % 3, SIGTERM);
  cluster.settle();
  const Outcome outcome = agreed_outcome(cluster);
  require_rows(near, feed.given);
  require_rows(far, feed.given);
  CHECK(near.committed == (outcome.signal == 0));
  CHECK(far.committed == near.committed);
  if (feed.given < feed.offered) CHECK(outcome.signal == SIGTERM);
}

}  // namespace
}  // namespace swell::sim
