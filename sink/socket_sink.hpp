// The sink that writes lines to a TCP server.
#pragma once

#include <memory>

#include "client/core/retry.hpp"
#include "engine/graph/sink.hpp"
#include "format/core/format.hpp"
#include "transport/net/address.hpp"

namespace swell {

struct SocketOptions {
  Address address;
  OutputFormatPtr format;
  Duration patience = std::chrono::seconds(5);  // For a server that is starting too.
  std::optional<RetryOptions> retry = {};       // Without it, a broken connection ends the run.
};

std::unique_ptr<Sink> make_socket_sink(SocketOptions options);

}  // namespace swell
