// The sources that read a file or the files of a glob: once, or as they grow.
#pragma once

#include <filesystem>
#include <memory>

#include "client/s3/s3_client.hpp"
#include "engine/graph/scanner.hpp"
#include "format/core/read_options.hpp"
#include "source/file/glob.hpp"
#include "source/file/tailed_file.hpp"

namespace swell {

struct FileSourceOptions {
  FileOrder order = FileOrder::by_name;
  std::optional<FollowOptions> follow = {};
  S3Options s3 = {};
};

// Throws QueryError or Unavailable.
std::unique_ptr<Scanner> make_file_source(const std::filesystem::path& path, ReadOptions options,
                                          const FileSourceOptions& files = {});

}  // namespace swell
