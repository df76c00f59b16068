// Answers GET and HEAD on the control thread, one request to a connection.
#pragma once

#include <string>
#include <vector>

#include "transport/core/descriptor.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

struct Request {
  std::string path;  // Without its query.
  std::string host;
  std::string authorization;
};

struct Reply {
  unsigned status;
  std::string body;
  const char* type = "text/plain; charset=utf-8";
  std::vector<std::pair<const char*, const char*>> headers = {};
};

using Respond = std::function<void(Reply)>;

// For as long as the loop runs. `handle` may respond later.
void serve_http(ControlLoop& loop, Descriptor listener,
                std::function<void(const Request&, Respond)> handle);

}  // namespace swell
