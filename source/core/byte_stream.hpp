// The connector for one file, pipe or terminal, read with waits that another thread can end.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "format/bytes/connector.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {

class ByteStream : public PullConnector {
 public:
  // Without a path, standard input.
  explicit ByteStream(std::optional<std::filesystem::path> path);

  // Throws QueryError.
  void open();

  std::string name() const override { return path_ ? path_->string() : "standard input"; }
  void discover() override;
  bool is_replayable() const override { return is_regular_file_; }
  std::vector<Split> splits() const override {
    return {{name(), position_, false, discovered_size_}};
  }
  bool is_seekable_by_name() const override;
  std::unique_ptr<PullConnector> sibling() const override;
  int descriptor() const override { return fd_; }
  uint64_t unread_bytes() const override;

  void open_split(size_t /*index*/) override { open(); }
  size_t read(std::span<char> room, Instant deadline, bool mid_row) override;
  std::optional<EndReason> end() const override { return end_; }
  bool seekable() const override { return start_.has_value(); }
  void rewind() override;
  uint64_t size() const override { return static_cast<uint64_t>(opened_size_); }
  void read_at(uint64_t offset, std::span<char> room) override;
  size_t capacity() const override { return capacity_; }
  void stop() override { stop_.set(); }
  bool stopping() const override { return stop_.is_set(); }

 protected:
  // Goes on to another regular file.
  void open_instead(std::filesystem::path path);
  uint64_t position() const { return position_; }

 private:
  // What remains to be read after stop().
  struct Drain {
    size_t bytes = 0;
    std::optional<Instant> deadline = {};  // For the last row; set when it is first waited for.
  };

  size_t drain(std::span<char> room, Instant deadline, bool mid_row);
  bool wait(Instant deadline) const { return stop_.wait(fd_, deadline, drain_.has_value()); }
  size_t read_now(std::span<char> room);
  void require_whole() const;

  std::optional<std::filesystem::path> path_;
  bool is_regular_file_ = false;
  uint64_t discovered_size_ = 0;
  Descriptor owned_;
  int fd_ = STDIN_FILENO;
  size_t capacity_ = 4096;      // A terminal's, which is the least.
  std::optional<off_t> start_;  // The offset at which a regular file was opened.
  off_t opened_size_ = 0;
  uint64_t position_ = 0;
  std::optional<Drain> drain_;
  std::optional<EndReason> end_;
  StopEvent stop_;
};

}  // namespace swell
