// The `socket` sink.
#include "plan/formats/change_keys.hpp"
#include "plan/formats/formats.hpp"
#include "plan/logical/kind.hpp"
#include "plan/servers/server_keys.hpp"
#include "sink/socket_sink.hpp"

namespace swell {

SinkKind socket_sink() {
  const auto read = [](const Setting& sink, bool /*query_is_live*/) {
    const FormatKind& format = sink["retry_for"] ? sink_text_format(sink) : sink_format(sink);
    SocketOptions options{sink["connect"].address(), output_format(sink, format)};
    if (sink["retry_for"]) options.retry = read_retry(sink, options.address.text());
    return LogicalSink{.make = [options](bool) { return make_socket_sink(options); },
                       .blocks = true,
                       .writes_text = !format.is_columnar(),
                       .modules = format.modules(),
                       .changes = read_written_changes(sink)};
  };
  return {"socket", "Writes to a TCP server",
          Keys{input_key(), {"connect", value::address(), "The server", required}, retry_key()} +
              sink_format_keys(),
          read};
}

}  // namespace swell
