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

TEST_CASE("a thread that waits only for lanes follows their mode, and runs no timer") {
  const WaitMode mode = GENERATE(WaitMode::poll, WaitMode::interrupt, WaitMode::wave);
  CHECK(wait_of(mode, {}).kind == Wait::Kind::sleep);
  CHECK(wait_of(mode, {}).until == never);
  CHECK(wait_of(mode, {.spin = true}).kind == Wait::Kind::spin);
}

}  // namespace
}  // namespace swell
