// What the sources and sinks that call a server have in common.
#pragma once

#include <string>

#include "client/core/retry.hpp"
#include "plan/settings/keys.hpp"

namespace swell {

Key retry_key();
// `server` is for messages.
RetryOptions read_retry(const Setting& part, std::string server);

struct ServerUrl {
  std::string whole;
  std::string origin;  // The origin holds no secret.
};

// Throws UsageError.
ServerUrl read_url(const Setting& url);

}  // namespace swell
