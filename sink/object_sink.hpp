// The sink that writes one object in S3, which appears once the whole query has succeeded.
#pragma once

#include <memory>

#include "client/s3/s3_client.hpp"
#include "engine/graph/sink.hpp"
#include "format/core/format.hpp"

namespace swell {

// Throws QueryError or Unavailable.
std::unique_ptr<Sink> make_object_sink(const S3Path& path, OutputFormatPtr format,
                                       const S3Options& options);

}  // namespace swell
