// The calls of S3 that sources, sinks and checkpoints make.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "client/s3/aws_settings.hpp"
#include "client/s3/s3_path.hpp"
#include "data/percent_encoding.hpp"

namespace swell {

struct S3Options {
  RetryOptions retry = {};
  bool uses_role = false;
};

struct S3Object {
  std::string key;
  uint64_t size;
  std::string etag;
};

// Any thread may call. A call waits for a server that is away, and throws ServerRefusal, which
// names the object.
class S3Client {
 public:
  // The most that get() gives, and the size of an upload's parts.
  static constexpr size_t block_bytes = size_t{8} << 20;

  // `stop` must outlive this. Throws Unavailable too.
  S3Client(const S3Options& options, const StopEvent& stop);

  // In the order of their keys.
  std::vector<S3Object> list(const S3Path& prefix, size_t most = SIZE_MAX);
  // Up to `length` bytes, or nothing if there is no such object. With an `etag`, it refuses any
  // other version.
  std::optional<HttpResponse> get(const S3Path& path, uint64_t offset, size_t length,
                                  const std::string& etag = "");
  // Gives the new version's tag. Nothing if the `condition`, which is a header, does not hold.
  std::optional<std::string> put(const S3Path& path, std::string_view bytes,
                                 const std::string& condition = "");
  void remove(const S3Path& path);

 private:
  friend class S3Upload;

  // `query` is in the order of its names. The response is a success, or has a `tolerated` status.
  HttpResponse call(const char* method, const S3Path& path, const std::string& query,
                    std::optional<std::string_view> body = {},
                    std::vector<std::string> headers = {},
                    std::initializer_list<long> tolerated = {});
  std::string url_of(const S3Path& path) const;
  void sign(HttpRequest& request);

  bool uses_role_;
  AwsSettings settings_ = AwsSettings::of_environment();
  std::mutex mutex_;
  Instant keys_renewed_{};
  Retry retry_;
  std::unique_ptr<HttpClient> http_;
};

// Writes one object, which appears whole when it is finished, or else never.
class S3Upload {
 public:
  // `client` must outlive this.
  S3Upload(S3Client& client, S3Path path) : client_(client), path_(std::move(path)) {}
  S3Upload(const S3Upload&) = delete;
  ~S3Upload();

  void append(std::string_view bytes);
  void finish();

 private:
  void send_part();
  std::string upload_query() const { return "uploadId=" + percent_encoded(id_); }

  S3Client& client_;
  S3Path path_;
  std::string unsent_;
  std::string id_;  // The id of the multipart upload, while one is open.
  std::vector<std::string> part_tags_;
};

}  // namespace swell
