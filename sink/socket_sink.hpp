// The sink that writes lines to a TCP server.
#pragma once

#include <memory>

#include "engine/graph/sink.hpp"
#include "format/text_format.hpp"
#include "transport/net/address.hpp"

namespace swell {

struct SocketOptions {
  Address address;
  TextFormat format = TextFormat::jsonl;
  Duration patience = std::chrono::seconds(5);  // For a server that is starting too.
  bool spreadsheet = false;
};

std::unique_ptr<Sink> make_socket_sink(SocketOptions options);

}  // namespace swell
