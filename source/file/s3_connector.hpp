// The connector for the objects in S3 that a path or a glob names.
#pragma once

#include <memory>

#include "client/s3/s3_client.hpp"
#include "format/bytes/connector.hpp"
#include "source/file/glob.hpp"

namespace swell {

// Throws QueryError or Unavailable.
std::unique_ptr<PullConnector> make_s3_connector(const std::filesystem::path& pattern,
                                                 FileOrder order, const S3Options& options);

}  // namespace swell
