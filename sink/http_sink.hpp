// The sink that posts rows to a URL, in their order. Each row is delivered at least once.
#pragma once

#include <memory>

#include "client/core/retry.hpp"
#include "client/http/http_client.hpp"
#include "engine/graph/sink.hpp"
#include "format/core/format.hpp"

namespace swell {

struct HttpSinkOptions {
  HttpRequest request;  // With no body.
  OutputFormatPtr format;
  size_t rows_per_request;
  RetryOptions retry;
};

// Throws Unavailable.
std::unique_ptr<Sink> make_http_sink(HttpSinkOptions options);

}  // namespace swell
