#include "engine/run/wait_policy.hpp"

namespace swell {
namespace {

class Poll final : public WaitPolicy {
  Wait next(Instant /*now*/, Instant /*arrival*/) override { return {Wait::Kind::spin}; }
};

class Interrupt final : public WaitPolicy {
  Wait next(Instant /*now*/, Instant arrival) override { return {Wait::Kind::block, arrival}; }
};

// The sleeps of Algorithm 1 in Akram and Bilas: where the next buffer is empty, a write is
// unfinished or no credit is left, sleep a fixed time, and let no arrival cut it short.
class Wave final : public WaitPolicy {
 public:
  explicit Wave(Duration sleep) : sleep_(sleep) {}

  Wait next(Instant now, Instant /*arrival*/) override { return {Wait::Kind::sleep, now + sleep_}; }

 private:
  Duration sleep_;
};

}  // namespace

std::unique_ptr<WaitPolicy> make_wait_policy(const WaitOptions& options) {
  if (options.mode == WaitMode::poll) return std::make_unique<Poll>();
  if (options.mode == WaitMode::wave) return std::make_unique<Wave>(options.wave_sleep);
  return std::make_unique<Interrupt>();
}

}  // namespace swell
