// How a link's receiver gives credit.
#pragma once

#include "transport/core/frame.hpp"

namespace swell {

// The body of a grant. Both numbers are absolute, so a repeated grant changes nothing.
struct Grant {
  FrameNumber limit;     // Frames numbered below this may be sent.
  FrameNumber received;  // Frames numbered below this have arrived.
};

}  // namespace swell
