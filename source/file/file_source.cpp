#include "source/file/file_source.hpp"

#include "source/core/byte_stream.hpp"
#include "source/core/connector_source.hpp"
#include "source/file/follow_connector.hpp"
#include "source/file/glob.hpp"
#include "source/file/glob_connector.hpp"

namespace swell {
namespace {

ReadOptions with_format_of(const std::filesystem::path& path, ReadOptions options) {
  if (!options.format) options.format = format_of_path(options.candidates, path);
  return options;
}

}  // namespace

std::unique_ptr<Scanner> make_file_source(const std::filesystem::path& path, ReadOptions options) {
  return make_connector_source(
      is_glob(path) ? make_glob_connector(path) : std::make_unique<ByteStream>(path),
      with_format_of(path, std::move(options)));
}

std::unique_ptr<Scanner> make_following_source(const std::filesystem::path& path,
                                               ReadOptions options) {
  return make_connector_source(make_follow_connector(path),
                               with_format_of(path, std::move(options)));
}

}  // namespace swell
