// The bytes of a file, a pipe, a terminal or a Feed, read with waits that another thread can end.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "engine/graph/source.hpp"
#include "operators/input/feed.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// Only stop() may be called from a second thread.
class ByteStream {
 public:
  // Without a path, standard input.
  explicit ByteStream(std::optional<std::filesystem::path> path);
  // `options` must outlive this.
  ByteStream(std::unique_ptr<Feed> feed, const TextOptions& options);

  Feed* feed() const { return feed_.get(); }

  // For messages.
  std::string name() const {
    return feed_ ? feed_->name() : path_ ? path_->string() : "standard input";
  }

  // Checks that the path can be read, without opening it, which a FIFO's writer would notice.
  // True if it is a regular file. Throws QueryError, as open() does.
  bool probe() const;
  void open();
  // Goes on to another regular file.
  void open_instead(std::filesystem::path path);

  // True for a regular file, which never makes a reader wait and can be read again.
  bool seekable() const { return start_.has_value(); }
  void rewind();
  int descriptor() const { return fd_; }
  // The bytes that a writer can surely leave unread without having to wait.
  size_t capacity() const { return capacity_; }

  // Returns 0 if the deadline passes or the stream ends. After stop(), a pipe gives what it already
  // holds and then, for a short while, more for as long as the caller is `mid_row`.
  size_t read(std::span<char> room, Instant deadline, bool mid_row);
  std::optional<EndReason> end() const { return end_; }

  void stop();
  bool stopping() const { return stopping_.load(); }

 private:
  // What remains to be read after stop().
  struct Drain {
    size_t bytes = 0;
    std::optional<Instant> deadline = {};  // For the last row; set when it is first waited for.
  };

  size_t read_feed(std::span<char> room, Instant deadline);
  size_t drain(std::span<char> room, Instant deadline, bool mid_row);
  bool wait(Instant deadline) const;
  size_t read_now(std::span<char> room);

  std::optional<std::filesystem::path> path_;
  std::unique_ptr<Feed> feed_;
  const TextOptions* feed_options_ = nullptr;
  Descriptor owned_;
  int fd_ = STDIN_FILENO;
  size_t capacity_ = 4096;  // A terminal's, which is the least.
  std::optional<off_t> start_;
  std::optional<Drain> drain_;
  std::optional<EndReason> end_;

  std::atomic<bool> stopping_ = false;
  Descriptor stop_event_;  // Readable once `stopping_` is set.
};

}  // namespace swell
