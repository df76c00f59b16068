// Writes files into a folder or under a prefix of S3, one at a time. Each appears whole or not at
// all, and takes the place of any of its name.
#pragma once

#include <memory>

#include "client/s3/s3_client.hpp"

namespace swell {

class WholeFiles {
 public:
  virtual ~WholeFiles() = default;

  // Makes the folder, or sees that the bucket can be reached. Throws QueryError for a bucket.
  virtual void open() = 0;

  // `name` may have folders. `draft` is a name that no other writer uses.
  virtual void begin(const std::string& name, const std::string& draft) = 0;
  virtual void append(std::string_view bytes) = 0;
  virtual void finish() = 0;
  // No crash can undo the files so far.
  virtual void sync() = 0;
};

// `stop` must outlive the result. Throws QueryError or Unavailable.
std::unique_ptr<WholeFiles> make_whole_files(const std::filesystem::path& folder,
                                             const S3Options& s3, const StopEvent& stop);

}  // namespace swell
