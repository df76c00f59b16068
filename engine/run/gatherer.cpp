#include "engine/run/gatherer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace swell {
namespace {

// Below this length of sleep, a timer costs about as much as the wakes that it saves.
constexpr Duration shortest_sleep = std::chrono::microseconds(250);
constexpr double target_share = 0.5;

// Waves start when a sleep would stand in for two arrivals, and end only when many sleeps bring
// none, so no steady load goes back and forth.
constexpr int arrivals_to_judge = 8;
constexpr int arrivals_worth_a_sleep = 2;

// `empty_sleeps` has a bit for each of the last 16 sleeps, set if the sleep brought nothing. The
// last three are too many, and so are any six.
bool too_many(uint16_t empty_sleeps) {
  return (empty_sleeps & 7) == 7 || std::popcount(empty_sleeps) >= 6;
}

}  // namespace

// The budget's last quarter, up to 2 ms, is for a late timer and for the wave to cross the query.
Duration Gatherer::Inlet::longest_sleep() const {
  const Duration left = owner_.budget_ - held_upstream_;
  return left - std::min<Duration>(left / 4, std::chrono::milliseconds(2));
}

bool Gatherer::Inlet::takes_part() const { return !closed_ && longest_sleep() >= shortest_sleep; }

void Gatherer::Inlet::took(double share, bool dry) {
  dry_ = dry;
  if (!takes_part()) return;
  share_ += share;
  in_burst_ |= share > 0;
  if (dry) owner_.arrived_ |= std::exchange(in_burst_, false);
}

std::optional<Duration> Gatherer::Inlet::news() {
  const Duration held = owner_.spending_ && takes_part() ? owner_.budget_ : held_upstream_;
  if (closed_ || std::exchange(announced_, held) == held) return std::nullopt;
  return held;
}

Duration Gatherer::Intake::fitting_sleep() const {
  if (span * target_share >= longest * share) return longest;
  return std::chrono::duration_cast<Duration>(span * target_share / share);
}

Gatherer::Intake Gatherer::measure(Instant now) {
  Intake intake{now - std::exchange(measured_at_, now), 0, Duration::max()};
  for (Inlet& inlet : inlets_) {
    intake.share = std::max(intake.share, std::exchange(inlet.share_, 0));
    if (inlet.takes_part()) intake.longest = std::min(intake.longest, inlet.longest_sleep());
  }
  if (intake.longest == Duration::max()) intake.longest = {};
  return intake;
}

void Gatherer::begin_step(Instant now) {
  if (cancelled_.load()) budget_ = {};
  asleep_ = asleep_ && now < wake_at_;
}

bool Gatherer::end_step(Instant now) {
  const bool arrived = std::exchange(arrived_, false);
  if (asleep_) return false;
  const bool was_spending = spending_;
  if (sleep_ > Duration::zero()) {
    adjust_sleep(now);
  } else if (arrived) {
    count_arrival(now);
  }
  asleep_ = sleep_ > Duration::zero();
  wake_at_ = now + sleep_;
  return spending_ != was_spending;
}

void Gatherer::count_arrival(Instant now) {
  // The first may follow any length of silence, so it only starts the clock.
  if (arrivals_++ == 0) measure(now);
  if (arrivals_ <= arrivals_to_judge) return;
  arrivals_ = 0;
  const Intake intake = measure(now);
  const Duration worthwhile = arrivals_worth_a_sleep * intake.span / arrivals_to_judge;
  if (intake.fitting_sleep() >= std::max(worthwhile, shortest_sleep)) {
    sleep_ = intake.fitting_sleep();
    spending_ = true;
    empty_sleeps_ = 0;
  } else if (worthwhile > intake.longest) {
    spending_ = false;
  }
}

void Gatherer::adjust_sleep(Instant now) {
  const Intake intake = measure(now);
  empty_sleeps_ = static_cast<uint16_t>(empty_sleeps_ << 1 | (intake.share > 0 ? 0 : 1));
  if (too_many(empty_sleeps_) || intake.longest == Duration::zero()) spending_ = false;
  sleep_ = std::min(intake.fitting_sleep(), 2 * sleep_);
  // A buffer that was full says nothing of the rate, except that its sender may have more waiting.
  if (!spending_ || intake.share >= 1 || sleep_ < shortest_sleep / 2) sleep_ = {};
}

}  // namespace swell
