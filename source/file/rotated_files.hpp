// Finds the files that a followed log has become while its query was stopped.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <string>
#include <vector>

#include "transport/core/bytes.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

// One generation of the log, as a checkpoint has it. While the log is not there, an empty one
// stands for the time at which it was looked for.
struct SavedGeneration {
  uint64_t inode;
  int64_t modified;  // In nanoseconds since 1970.
  off_t offset;
  std::string tail;  // The bytes before `offset`.
  std::string reader;

  void write(ByteWriter& out) const {
    out.put(inode);
    out.put(modified);
    out.put(int64_t{offset});
    out.put_text(tail);
    out.put_text(reader);
  }
  static SavedGeneration read(ByteReader& in) {
    return {in.get<uint64_t>(), in.get<int64_t>(), in.get<int64_t>(), in.get_text(), in.get_text()};
  }
};

inline int64_t time_modified(const struct stat& status) {
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

struct FoundGeneration {
  Descriptor descriptor;         // Reads a plain copy, if the file has been compressed.
  struct stat status;            // The status of the file itself, and not of a copy.
  const SavedGeneration* saved;  // Null for one that came later.
  std::filesystem::path path = {};

  std::string opened_path() const { return "/proc/self/fd/" + std::to_string(descriptor.get()); }
};

// True if the file at `path` is the saved one, and has not been rotated. A new file may have the
// inode of a deleted one, so the inode alone does not say.
bool is_still_at(const std::filesystem::path& path, const SavedGeneration& saved);

// The saved generations, and then any later ones but the one at `path`, the oldest first. They are
// looked for beside it, under such names as app.log.1, app.log-20260131.gz and app.2.log, and are
// told by when they were last written, since names may count either way. Throws QueryError if the
// newest saved one has gone, since it may have had more rows.
std::vector<FoundGeneration> find_generations(const std::filesystem::path& path,
                                              const std::vector<SavedGeneration>& saved);

}  // namespace swell
