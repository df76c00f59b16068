// The sink that writes to standard output.
#pragma once

#include <memory>

#include "engine/graph/sink.hpp"
#include "format/core/format.hpp"

namespace swell {

struct StdoutOptions {
  OutputFormatPtr format;
  bool shared = false;  // Other sinks, in this process or others, write there too.
};

std::unique_ptr<Sink> make_stdout_sink(const StdoutOptions& options);

}  // namespace swell
