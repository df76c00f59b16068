#include "format/bytes/stop_event.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace swell {
namespace {

int poll_timeout_ms(Instant deadline) {
  if (deadline == never) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(std::max<int64_t>(left.count(), 0));
}

[[noreturn]] void fail_to_wait() {
  throw std::system_error(errno, std::generic_category(), "cannot wait for input");
}

}  // namespace

StopEvent::StopEvent() : event_(::eventfd(0, EFD_CLOEXEC)) {
  if (!event_) fail_to_wait();
}

void StopEvent::set() {
  is_set_.store(true);
  ::eventfd_write(event_.get(), 1);
}

bool StopEvent::wait(int descriptor, Instant deadline, bool past_stop) const {
  std::array<pollfd, 2> watched{{{descriptor, POLLIN, 0}, {event_.get(), POLLIN, 0}}};
  if (::poll(watched.data(), past_stop ? 1 : 2, poll_timeout_ms(deadline)) < 0 && errno != EINTR)
    fail_to_wait();
  return watched[0].revents != 0;
}

}  // namespace swell
