// The `socket` source.
#include "plan/formats/reading_keys.hpp"
#include "plan/logical/kind.hpp"
#include "source/socket_source.hpp"

namespace swell {

SourceKind socket_source() {
  const auto read = [](const Setting& source, const NodeOptions& node) {
    LogicalSource made =
        read_connector_source(source, {.live = true, .skips_bad_rows = true}, node.batch_rows,
                              std::bind_front(make_socket_source, source["listen"].address()));
    made.resuming = Resuming::loses_rows;
    return made;
  };
  return {"socket", "Reads rows from any number of TCP clients",
          Keys{{"listen", value::address(), "Where to listen", required}} + reading_keys(), read};
}

}  // namespace swell
