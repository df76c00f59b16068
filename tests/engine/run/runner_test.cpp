#include "engine/run/runner.hpp"

#include "tests/catch.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;

struct Idle final : Agent {
  bool step(Instant /*now*/) override { return false; }
  bool arm(WakeSet& wakes) override {
    wakes = wanted;
    return true;
  }

  WakeSet wanted;
};

Wait wait_of(WaitMode mode, const WakeSet& wanted) {
  Idle agent;
  agent.wanted = wanted;
  Doorbell bell;
  return Runner("idle", agent, bell, {.mode = mode, .wave_sleep = 7ms}).prepare_to_wait({});
}

TEST_CASE("each mode waits for a transport in its own way") {
  const WakeSet wanted{.descriptors = {{0, POLLIN, 0}}, .arrival = Instant(1ms)};
  CHECK(wait_of(WaitMode::poll, wanted).kind == Wait::Kind::spin);
  CHECK(wait_of(WaitMode::interrupt, wanted).kind == Wait::Kind::block);
  CHECK(wait_of(WaitMode::interrupt, wanted).until == Instant(1ms));
  CHECK(wait_of(WaitMode::wave, wanted).kind == Wait::Kind::sleep);
  CHECK(wait_of(WaitMode::wave, wanted).until == Instant(7ms));
}

TEST_CASE("backoff spins, then sleeps briefly, then for a millisecond") {
  Idle agent;
  agent.wanted.back_off = true;
  Doorbell bell;
  Runner runner("idle", agent, bell, {});
  for (int i = 0; i < 64; ++i) REQUIRE(runner.prepare_to_wait({}).kind == Wait::Kind::spin);
  for (int i = 0; i < 256; ++i) REQUIRE(runner.prepare_to_wait({}).until == Instant(50us));
  CHECK(runner.prepare_to_wait({}).until == Instant(1ms));
}

TEST_CASE("with nothing to block on, naps grow with the silence") {
  const auto policy = make_wait_policy({.longest_nap = 2ms});
  const WakeSet link{.descriptors = {{-1, POLLIN, 0}}};
  CHECK(policy->next(link, {}, 0us).kind == Wait::Kind::spin);
  CHECK(policy->next(link, {}, 100us).until == Instant(200us));
  CHECK(policy->next(link, {}, 1h).until == Instant(2ms));
  CHECK(make_wait_policy({.longest_nap = 1h})->next(link, {}, 1h).until == Instant(10ms));
}

TEST_CASE("a wait counts as idle time while it is still going on") {
  Idle agent;
  Doorbell bell;
  Runner runner("idle", agent, bell, {});
  int alerts = 0;
  runner.alert_every(4ms, [&alerts] { ++alerts; });
  runner.step(Instant(10ms));
  runner.step(Instant(13ms));
  runner.prepare_to_wait(Instant(13ms));
  CHECK(runner.idle_time(Instant(20ms)) == 17ms);
  runner.step(Instant(30ms));
  CHECK(runner.idle_time(Instant(31ms)) == 27ms);
  CHECK(alerts == 0);
  runner.step(Instant(31ms));
  CHECK(alerts == 1);
}

TEST_CASE("a thread that waits only for lanes follows their mode, and runs no timer") {
  const WaitMode mode = GENERATE(WaitMode::poll, WaitMode::interrupt, WaitMode::wave);
  CHECK(wait_of(mode, {}).kind == Wait::Kind::sleep);
  CHECK(wait_of(mode, {}).until == never);
  CHECK(wait_of(mode, {.spin = true}).kind == Wait::Kind::spin);
}

}  // namespace
}  // namespace swell
