#include "engine/schedule/rules.hpp"

#include <array>

#include "engine/queue/ring.hpp"
#include "tests/catch.hpp"

namespace swell {
namespace {

using Outcome = Attempt::Event;

// Three kernels in a line.
struct Trio {
  // How often a worker goes from the middle one to each.
  std::array<double, 3> shares(const Rules& rules, const Attempt& attempt, int waits = 0) const {
    constexpr int trials = 2000;
    Navigator navigator(rules, graph, 1);
    std::array<double, 3> shares{};
    for (int trial = 0; trial < trials; ++trial) {
      for (int i = 0; i < waits; ++i) navigator.next(1, {Outcome::waiting});
      shares.at(navigator.next(1, attempt)) += 1.0 / trials;
    }
    return shares;
  }

  Doorbell bell;
  Ring in{"in", 8, QueueMode::blocking, bell};
  Ring out{"out", 8, QueueMode::blocking, bell};
  std::vector<Wiring> graph{{{}, {{&in, 1}}}, {{{&in, 0}}, {{&out, 2}}}, {{{&out, 1}}, {}}};
};

void put(Ring& ring, size_t items) {
  ring.reserve(items);
  ring.commit(items, items);
}

void check_shares(const std::array<double, 3>& found, const std::array<double, 3>& expected) {
  CAPTURE(found);
  for (size_t i = 0; i < found.size(); ++i) CHECK(std::abs(found[i] - expected[i]) < 0.04);
}

TEST_CASE("a queue event leads to the kernel that can end it") {
  const Trio trio;
  check_shares(trio.shares({}, {Outcome::empty, &trio.in}), {1, 0, 0});
  check_shares(trio.shares({}, {Outcome::full}), {0, 0, 1});
  check_shares(trio.shares({}, {Outcome::waiting}), {0, 1, 0});
  check_shares(trio.shares({.queue_events = false}, {Outcome::full}), {0.33, 0.33, 0.33});
}

TEST_CASE("speculation grows as an input empties or an output fills") {
  Trio trio;
  check_shares(trio.shares({}, {Outcome::ran}), {0.5, 0.5, 0});
  put(trio.in, 2);
  put(trio.out, 8);
  check_shares(trio.shares({}, {Outcome::ran}), {0.25, 0.25, 0.5});
  check_shares(trio.shares({.speculation = false}, {Outcome::ran}), {0, 1, 0});
}

TEST_CASE("waiting for tickets makes a random jump likelier") {
  const Trio trio;
  check_shares(trio.shares({.speculation = false}, {Outcome::ran}, 3000), {0.1, 0.8, 0.1});
  check_shares(trio.shares({true, false, false}, {Outcome::ran}, 3000), {0, 1, 0});
}

}  // namespace
}  // namespace swell
