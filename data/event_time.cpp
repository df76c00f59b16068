#include "data/event_time.hpp"

#include <utility>

namespace swell {

std::string spell_duration(Duration duration) {
  using namespace std::chrono_literals;
  if (duration == 0s) return "0s";
  for (const auto& [unit, length] : {std::pair<const char*, Duration>("h", 1h),
                                     {"m", 1min},
                                     {"s", 1s},
                                     {"ms", 1ms},
                                     {"us", 1us}}) {
    if (duration % length == 0s) return std::to_string(duration / length) + unit;
  }
  return std::to_string(duration.count()) + "ns";
}

}  // namespace swell
