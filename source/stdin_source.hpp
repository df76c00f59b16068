// The `stdin` source.
#pragma once

#include <memory>

#include "engine/graph/scanner.hpp"
#include "format/core/read_options.hpp"

namespace swell {

std::unique_ptr<Scanner> make_stdin_source(ReadOptions options);

}  // namespace swell
