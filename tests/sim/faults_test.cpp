// A break that heals loses and repeats nothing, and one that does not ends every node in time.
#include "tests/sim/expectations.hpp"
#include "tests/sim/meshed_cluster.hpp"

namespace swell::sim {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t fault_seeds = SWELL_SEEDS / 4;

// A chain of filters, which has started to deliver. The first seed has the most nodes that there
// may be, unless sanitizers are slowing it.
struct Chain {
  explicit Chain(uint64_t chosen)
      : seed(chosen),
        nodes(seed > 0             ? 2 + seed % 5
              : SWELL_SEEDS >= 200 ? 256
                                   : 24),
        scenario(seed, nodes),
        dice(seed) {
    StreamId stream = scenario.source(0, feed);
    for (NodeId node = 1; node + 1 < nodes; ++node)
      stream = scenario.filter(node, stream, "n >= 0");
    scenario.sink(nodes - 1, stream, out);
    Settings settings = Settings::random(seed, nodes);
    if (seed == 0)
      settings = {std::vector<NodeOptions>(
          nodes, {.stages = Stages::one_thread, .lanes = {.items = 8}, .link = {8, 2, 2, 512}})};
    cluster.emplace(scenario.graph, settings, seed);
    REQUIRE(cluster->run_until([this] { return !out.rows.empty(); }));
  }

  // Offers more rows, and lets them get some of the way.
  void flow(int64_t rows) {
    feed.offered += rows;
    cluster->poke();
    cluster->run_for(Duration(dice.between(0, dice.one_in(4) ? 20'000'000 : 500'000)));
  }

  NodeId any_node() { return dice.between(0, nodes - 1); }

  void require_exact_end() {
    feed.closed = true;
    cluster->poke();
    REQUIRE(cluster->run_until([this] { return cluster->all_have_ended(); }));
    for (NodeId node = 0; node < nodes; ++node)
      REQUIRE(cluster->outcome(node).failure.value_or(Failure()).message.empty());
    require_rows(out, feed.offered);
    CHECK(out.committed);
  }

  // Every other node has failed in time and names it, and what was delivered is a prefix.
  void require_loss_of(NodeId lost) {
    REQUIRE(cluster->run_until([this] { return cluster->all_have_ended(); },
                               MeshedCluster::peer_timeout + 2s));
    for (NodeId node = 0; node < nodes; ++node) {
      if (node != lost)
        REQUIRE_THAT(cluster->outcome(node).failure.value().message,
                     mentions("node 'n" + std::to_string(lost) + "'"));
    }
    require_rows(out, std::ssize(out.rows));
    CHECK_FALSE(out.committed);
  }

  uint64_t seed;
  size_t nodes;
  Scenario scenario;
  Dice dice;
  Feed feed{.offered = 1};
  Collected out;
  std::optional<MeshedCluster> cluster;
};

TEST_CASE("a hundred resets") {
  Chain chain(GENERATE(range(uint64_t{0}, fault_seeds)));
  CAPTURE(chain.seed);
  for (int resets = 0; resets < 100; resets += chain.cluster->network.reset_one() ? 1 : 0)
    chain.flow(chain.seed == 0 ? 1 : 10);
  chain.require_exact_end();
  CHECK(chain.cluster->reconnects() > 0);
}

TEST_CASE("rows that a reset took are sent again though no more follow") {
  Chain chain(GENERATE(range(uint64_t{1}, fault_seeds)));
  CAPTURE(chain.seed);
  for (int round = 0; round < 10; ++round) {
    chain.flow(5);
    chain.cluster->network.reset_one();
    REQUIRE(chain.cluster->run_until(
        [&] { return std::ssize(chain.out.rows) == chain.feed.offered; }, 5s));
  }
}

TEST_CASE("resets while the run is ending") {
  Chain chain(GENERATE(range(uint64_t{1}, 4 * fault_seeds)));
  CAPTURE(chain.seed);
  chain.feed.closed = true;
  for (int i = 0; i < 40; ++i) {
    chain.cluster->poke();
    chain.cluster->run_for(Duration(chain.dice.between(0, 200'000)));
    if (chain.dice.one_in(4)) chain.cluster->network.reset_one();
  }
  chain.require_exact_end();
}

TEST_CASE("one write in twenty is lost") {
  Chain chain(GENERATE(range(uint64_t{0}, fault_seeds)));
  CAPTURE(chain.seed);
  chain.cluster->network.lose_one_in(20);
  chain.flow(chain.seed == 0 ? 30 : 200);
  chain.require_exact_end();
}

TEST_CASE("a partition that heals") {
  Chain chain(GENERATE(range(uint64_t{0}, fault_seeds)));
  CAPTURE(chain.seed);
  // The longer outlasts the kernel's own tries, so its connections must be made again.
  for (const Duration length : {3s, 6s}) {
    chain.cluster->run_for(Duration(chain.dice.between(0, 2'000'000'000)));
    chain.flow(20);
    chain.cluster->network.cut_off(chain.any_node());
    chain.flow(20);
    chain.cluster->run_for(length);
    chain.cluster->network.heal();
    chain.cluster->run_for(5s);
  }
  chain.require_exact_end();
}

TEST_CASE("a node that is killed, or cut off for good") {
  const bool killed = GENERATE(true, false);
  Chain chain(GENERATE(range(uint64_t{0}, fault_seeds)));
  CAPTURE(chain.seed, killed);
  chain.cluster->run_for(Duration(chain.dice.between(0, 2'000'000'000)));
  chain.flow(50);
  const NodeId lost = chain.any_node();
  killed ? chain.cluster->kill(lost) : chain.cluster->network.cut_off(lost);
  chain.require_loss_of(lost);
  if (!killed) CHECK(chain.cluster->outcome(lost).failure);
}

}  // namespace
}  // namespace swell::sim
