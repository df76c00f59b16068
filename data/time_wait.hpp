// How long operators go on needing a source's watermarks after its last row.
#pragma once

#include "transport/core/instant.hpp"

namespace swell {

struct TimeWait {
  static constexpr Duration endless = Duration::max();

  // All that depends on a row has been given once the watermark is this far past the row's time.
  Duration span{};
  // Unless 0: whatever waits for part of the span falls due at a multiple of this, since 1970.
  Duration step{};
};

}  // namespace swell
