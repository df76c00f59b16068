// The names of objects: s3://bucket/key.
#pragma once

#include <filesystem>
#include <string>

namespace swell {

inline constexpr std::string_view s3_scheme = "s3://";

inline bool is_s3(const std::filesystem::path& path) {
  return path.native().starts_with(s3_scheme);
}

struct S3Path {
  std::string bucket;
  std::string key;

  // `path` is_s3().
  static S3Path of(const std::filesystem::path& path) {
    const std::string rest = path.native().substr(s3_scheme.size());
    const size_t slash = rest.find('/');
    return {rest.substr(0, slash), slash == rest.npos ? "" : rest.substr(slash + 1)};
  }

  std::string text() const { return std::string(s3_scheme) + bucket + "/" + key; }
  // Takes this for a folder. With an empty name, it is the prefix of all that the folder holds.
  S3Path operator/(const std::string& name) const {
    return {bucket, key + (key.empty() || key.ends_with('/') ? "" : "/") + name};
  }
};

}  // namespace swell
