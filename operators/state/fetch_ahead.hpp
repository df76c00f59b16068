// Starts to fetch memory into the cache, for a loop that does nothing else.
#pragma once

namespace swell {

inline void fetch_ahead(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC drops the calls of a function whose only effect is to prefetch.
}

}  // namespace swell
