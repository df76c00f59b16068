// The `stdin` source.
#include "plan/formats/reading_keys.hpp"
#include "plan/logical/kind.hpp"
#include "source/stdin_source.hpp"

namespace swell {

SourceKind stdin_source() {
  const auto read = [](const Setting& setting, const NodeOptions& node) {
    LogicalSource source = read_connector_source(setting, {.live = true, .skips_bad_rows = false},
                                                 node.batch_rows, make_stdin_source);
    source.is_stdin = true;
    source.resuming = Resuming::loses_rows;
    source.files = {"/dev/stdin"};
    return source;
  };
  return {"stdin", "Reads standard input", reading_keys(), read};
}

}  // namespace swell
