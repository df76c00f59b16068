// One file that is read as it grows.
#pragma once

#include <sys/inotify.h>
#include <sys/stat.h>

#include <functional>
#include <span>

#include "format/bytes/connector.hpp"
#include "source/core/unread_bytes.hpp"
#include "source/file/rotated_files.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

struct FollowOptions {
  bool starts_at_end = false;     // Skips what the files hold already at the first start.
  bool keeps_first_line = false;  // The first line is read even then, since it is a header.
};

struct TailedFile {
  // Gives the consumer some of what lies within `status`. True if there may be more. A file that
  // has been truncated gets a new consumer.
  bool read(std::span<char> chunk, const std::string& name,
            const std::function<std::unique_ptr<SplitConsumer>()>& make_consumer);
  // Passes over its whole lines.
  void skip_to_end(std::span<char> chunk, bool keeps_first_line);
  // Goes on from where an earlier run was.
  void take_over(const FoundGeneration& found);
  SavedGeneration saved() const;
  // Says what a stop leaves of it, in a run without checkpoints.
  void abandon(const std::string& name) const;

  Descriptor descriptor;
  struct stat status;
  int watch;  // The inotify watch.
  std::unique_ptr<SplitConsumer> consumer;
  off_t offset = 0;
  std::string tail = {};  // The bytes before `offset`, which change if the file is rewritten.
  Instant last_read = Clock::now();
  bool is_stale = false;  // Another host of a network file system has deleted it.
  // The status of the compressed file that this one copies.
  std::optional<struct stat> packed = {};
};

uint64_t unread_bytes_of(const auto& tailed_files) {
  uint64_t bytes = 0;
  for (const TailedFile& file : tailed_files)
    bytes += bytes_in_file_after(file.descriptor.get(), file.offset);
  return bytes;
}

// A file that has lost its name is still read until it has been quiet for this long.
inline constexpr Duration time_to_retire = std::chrono::seconds(5);

// Readable once a second, since inotify hears nothing of what another host writes.
Descriptor make_look_timer();

// Gives each event that the inotify descriptor has.
void read_notices(const Descriptor& notices, const std::function<void(const inotify_event&)>& take);

}  // namespace swell
