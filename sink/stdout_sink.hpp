// The sink that writes to standard output.
#pragma once

#include <memory>

#include "engine/graph/sink.hpp"
#include "format/text_format.hpp"

namespace swell {

struct StdoutOptions {
  TextFormat format = TextFormat::jsonl;
  bool shared = false;  // Other sinks, in this process or others, write there too.
  bool spreadsheet = false;
};

std::unique_ptr<Sink> make_stdout_sink(StdoutOptions options);

}  // namespace swell
