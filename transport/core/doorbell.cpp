#include "transport/core/doorbell.hpp"

#include <linux/futex.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace swell {
namespace {

// The time left, as the kernel wants it; null for no limit.
const timespec* timeout(Instant until, timespec& storage) {
  if (until == never) return nullptr;
  storage = to_timespec(std::max(until - Clock::now(), Duration::zero()));
  return &storage;
}

}  // namespace

Doorbell::Doorbell() : eventfd_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!eventfd_) throw std::system_error(errno, std::generic_category(), "cannot make an eventfd");
}

void Doorbell::ring() {
  if (!ring_owner() && deputy_) deputy_->ring();
}

bool Doorbell::ring_owner() {
  const State before = state_.exchange(State::rung);
  if (before == State::on_futex) syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
  if (before == State::on_eventfd) eventfd_write(eventfd_.get(), 1);
  return before == State::on_futex || before == State::on_eventfd;
}

bool Doorbell::fall_asleep(State how) {
  State expected = State::quiet;
  if (!state_.compare_exchange_strong(expected, how)) return false;
  sleeps_.add();
  return true;
}

void Doorbell::sleep(Instant until) {
  if (!fall_asleep(State::on_futex)) return;
  timespec storage{};
  const long result = syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE,
                              static_cast<uint32_t>(State::on_futex), timeout(until, storage));
  if (result == 0 || errno != ETIMEDOUT) wakes_.add();
}

void Doorbell::sleep(Instant until, std::vector<pollfd>& or_until_ready) {
  if (!fall_asleep(State::on_eventfd)) return;
  or_until_ready.push_back({eventfd_.get(), POLLIN, 0});
  timespec storage{};
  if (ppoll(or_until_ready.data(), or_until_ready.size(), timeout(until, storage), nullptr) != 0) {
    wakes_.add();
  }
  if (eventfd_t rings = 0; or_until_ready.back().revents != 0) eventfd_read(eventfd_.get(), &rings);
  or_until_ready.pop_back();
}

}  // namespace swell
