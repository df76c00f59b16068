// A source's `time`, and an operator's `window`.
#pragma once

#include "deploy/query/part_spec.hpp"
#include "operators/window/window.hpp"

namespace swell {

// To a source that has been read otherwise.
void add_times(PartSpec& source);

// With none, the whole input.
Window read_window(const Setting& window);

}  // namespace swell
