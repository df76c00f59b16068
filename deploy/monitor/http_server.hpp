// Answers GET and HEAD on the control thread, one request to a connection.
#pragma once

#include <string>

#include "transport/core/descriptor.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

struct Reply {
  unsigned status;
  std::string body;
  const char* type = "text/plain; charset=utf-8";
};

using Respond = std::function<void(Reply)>;

// For as long as the loop runs. `handle` is given a path without its query, and may respond later.
void serve_http(ControlLoop& loop, Descriptor listener,
                std::function<void(const std::string& path, Respond)> handle);

}  // namespace swell
