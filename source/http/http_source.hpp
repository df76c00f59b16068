// The source that takes rows from the bodies of HTTP POSTs. It takes all of a body's rows or none,
// unless it skips bad ones, and answers once they are safe.
#pragma once

#include <memory>

#include "engine/graph/scanner.hpp"
#include "format/core/read_options.hpp"
#include "source/http/post_server.hpp"

namespace swell {

// Bad rows are side output 0, whatever `read` says of them. Throws QueryError.
std::unique_ptr<Scanner> make_http_source(const PostServerOptions& server, ReadOptions read);

}  // namespace swell
