#include "transport/posted/endpoint.hpp"

#include <sys/resource.h>

#include <fmt/format.h>

namespace swell {

Unavailable registration_failed(size_t bytes, const std::string& reason) {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  const std::string allowed =
      limit.rlim_cur == RLIM_INFINITY ? "unlimited" : fmt::format("{} KiB", limit.rlim_cur >> 10);
  return Unavailable{fmt::format(
      "cannot register {} KiB for a link: {}. Lockable memory is {} for all links together; raise "
      "`ulimit -l` (LimitMEMLOCK under systemd), or lower runtime.credits.buffers or "
      "runtime.frame_bytes",
      bytes >> 10, reason, allowed)};
}

}  // namespace swell
