// A broken invariant aborts, in release builds too: going on could lose a row in silence.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace swell {

[[noreturn]] inline void broken_invariant(const char* promise) {
  std::fprintf(stderr, "swell: internal error: it is not true that %s\n", promise);
  std::abort();
}

inline void ensure(bool holds, const char* promise) {
  if (!holds) [[unlikely]] {
    broken_invariant(promise);
  }
}

}  // namespace swell
