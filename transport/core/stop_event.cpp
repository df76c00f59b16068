#include "transport/core/stop_event.hpp"

#include <poll.h>

#include <algorithm>
#include <array>

namespace swell {

int poll_timeout_ms(Instant deadline) {
  if (deadline == never) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT32_MAX));
}

void StopEvent::set() {
  is_set_.store(true);
  event_.raise();
}

bool StopEvent::wait(int descriptor, Instant deadline, bool past_stop) const {
  std::array<pollfd, 2> watched{{{descriptor, POLLIN, 0}, {event_.descriptor(), POLLIN, 0}}};
  if (::poll(watched.data(), past_stop ? 1 : 2, poll_timeout_ms(deadline)) < 0 && errno != EINTR)
    throw std::system_error(errno, std::generic_category(), "cannot wait for input");
  return watched[0].revents != 0;
}

}  // namespace swell
