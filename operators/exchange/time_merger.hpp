// Merges the outputs of an operator's copies, each of which is in order of time, into one that is.
// Among rows with one time, or with none, those of an earlier input come first.
//
// It holds one batch of each input, and waits for those that are behind. That is safe only where
// the copies emit on watermarks, and all get the same ones. If a copy fails, the result stops at
// that copy's last watermark, since any later window would lack its keys.
#pragma once

#include <memory>

#include "engine/graph/operator.hpp"

namespace swell {

std::unique_ptr<Operator> make_time_merger(size_t inputs, bool timed);

}  // namespace swell
