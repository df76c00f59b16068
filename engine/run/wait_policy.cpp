#include "engine/run/wait_policy.hpp"

#include <algorithm>

namespace swell {
namespace {

using namespace std::chrono_literals;

class Poll final : public WaitPolicy {
  Wait next(const WakeSet& /*wakes*/, Instant /*now*/, Duration /*idle*/) override {
    return {Wait::Kind::spin};
  }
};

class Interrupt final : public WaitPolicy {
  Wait next(const WakeSet& wakes, Instant /*now*/, Duration /*idle*/) override {
    return {wakes.descriptors.empty() ? Wait::Kind::sleep : Wait::Kind::block, wakes.arrival};
  }
};

// The sleeps of Algorithm 1 in Akram and Bilas: where the next buffer is empty, a write is
// unfinished or no credit is left, sleep a fixed time, and let no arrival cut it short.
class Wave final : public WaitPolicy {
 public:
  explicit Wave(Duration sleep) : sleep_(sleep) {}

  Wait next(const WakeSet& /*wakes*/, Instant now, Duration /*idle*/) override {
    return {Wait::Kind::sleep, now + sleep_};
  }

 private:
  Duration sleep_;
};

// Stands in for blocking. A busy link is polled, and the naps grow with the silence.
class Naps final : public WaitPolicy {
 public:
  // Whatever the budget, since the end of a run must get through as well.
  explicit Naps(Duration longest) : longest_(std::min<Duration>(longest, 10ms)) {}

  Wait next(const WakeSet& wakes, Instant now, Duration idle) override {
    if (wakes.descriptors.empty()) return {Wait::Kind::sleep, wakes.arrival};
    if (idle < 20us || longest_ == 0us) return {Wait::Kind::spin};
    return {Wait::Kind::sleep, std::min(wakes.arrival, now + std::min(2 * idle, longest_))};
  }

 private:
  Duration longest_;
};

}  // namespace

std::unique_ptr<WaitPolicy> make_wait_policy(const WaitOptions& options) {
  if (options.mode == WaitMode::poll) return std::make_unique<Poll>();
  if (options.mode == WaitMode::wave) return std::make_unique<Wave>(options.wave_sleep);
  if (options.longest_nap) return std::make_unique<Naps>(*options.longest_nap);
  return std::make_unique<Interrupt>();
}

// The three levels of Torquati and others.
Wait backed_off(Wait wait, uint64_t tries, Instant now) {
  constexpr uint64_t spins = 64;
  constexpr uint64_t short_sleeps = 256;
  if (tries <= spins) return {Wait::Kind::spin};
  return {wait.kind, std::min(wait.until, now + (tries <= spins + short_sleeps ? 50us : 1000us))};
}

}  // namespace swell
