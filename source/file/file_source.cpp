#include "source/file/file_source.hpp"

#include "format/core/format.hpp"
#include "source/core/byte_stream.hpp"
#include "source/core/connector_source.hpp"
#include "source/file/follow_connector.hpp"
#include "source/file/glob_connector.hpp"
#include "source/file/glob_follower.hpp"
#include "source/file/s3_connector.hpp"

namespace swell {
namespace {

std::unique_ptr<Connector> connector_for(const std::filesystem::path& path,
                                         const FileSourceOptions& files) {
  if (is_s3(path)) return make_s3_connector(path, files.order, files.s3);
  if (files.follow)
    return is_glob(path) ? make_glob_follower(path, files.order, *files.follow)
                         : make_follow_connector(path, *files.follow);
  return is_glob(path) ? make_glob_connector(path, files.order)
                       : std::make_unique<ByteStream>(path);
}

}  // namespace

std::unique_ptr<Scanner> make_file_source(const std::filesystem::path& path, ReadOptions options,
                                          const FileSourceOptions& files) {
  if (!options.format) options.format = format_of_path(options.candidates, path);
  return make_connector_source(connector_for(path, files), std::move(options));
}

}  // namespace swell
