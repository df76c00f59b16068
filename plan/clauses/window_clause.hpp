// The `window` of an aggregate or a top.
#pragma once

#include "operators/window/window.hpp"
#include "plan/settings/keys.hpp"

namespace swell {

ValueType window_type();
// An empty place is the whole input. Throws UsageError or QueryError.
Window read_window(const Setting& window);

}  // namespace swell
