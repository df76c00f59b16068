// The `stdin` source.
#pragma once

#include <memory>

#include "engine/graph/source.hpp"
#include "format/core/read_options.hpp"

namespace swell {

std::unique_ptr<Source> make_stdin_source(ReadOptions options);

}  // namespace swell
