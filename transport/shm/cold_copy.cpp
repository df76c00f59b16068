#include "transport/shm/cold_copy.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace swell::shm {

std::span<std::byte> copy_past_cache(Bytes from, std::span<std::byte> to) {
#ifdef __SSE2__
  constexpr size_t line = 64;
  constexpr size_t worthwhile = 1024;
  if (from.size() >= worthwhile) {
    const size_t to_first_line = -reinterpret_cast<uintptr_t>(to.data()) % line;
    to = copy_bytes(from.first(to_first_line), to);
    for (from = from.subspan(to_first_line); from.size() >= line; from = from.subspan(line)) {
      for (size_t i = 0; i < line; i += sizeof(__m128i)) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(&to[i]),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(&from[i])));
      }
      to = to.subspan(line);
    }
    _mm_sfence();  // Nothing else orders those stores before the one that publishes them.
  }
#endif
  return copy_bytes(from, to);
}

}  // namespace swell::shm
