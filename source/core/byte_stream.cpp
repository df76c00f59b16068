#include "source/core/byte_stream.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "data/error.hpp"
#include "format/bytes/input_error.hpp"
#include "source/core/unread_bytes.hpp"

namespace swell {
namespace {

constexpr std::chrono::milliseconds last_row_patience{250};

[[noreturn]] void refuse(const std::string& path, int error) {
  throw QueryError(
      "path", fmt::format("cannot read '{}': {}", path, std::generic_category().message(error)));
}

[[noreturn]] void fail(const std::string& name) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot read " + name);
}

}  // namespace

ByteStream::ByteStream(std::optional<std::filesystem::path> path) : path_(std::move(path)) {
  // Opening it again by name fails for a socket, and misses the end of a FIFO.
  if (path_ == "/dev/stdin") path_.reset();
}

// The path is not opened, since a FIFO's writer would notice.
void ByteStream::discover() {
  if (!path_) return;
  struct stat status{};
  if (::stat(path_->c_str(), &status) != 0 || ::access(path_->c_str(), R_OK) != 0) {
    refuse(path_->native(), errno);
  }
  if (S_ISDIR(status.st_mode)) refuse(path_->native(), EISDIR);
  is_regular_file_ = S_ISREG(status.st_mode);
  discovered_size_ = static_cast<uint64_t>(status.st_size);
}

bool ByteStream::is_seekable_by_name() const {
  std::error_code ignored;
  return path_ && (is_regular_file(*path_, ignored) || !exists(*path_, ignored));
}

std::unique_ptr<PullConnector> ByteStream::sibling() const {
  auto other = std::make_unique<ByteStream>(path_);
  other->is_regular_file_ = is_regular_file_;
  other->discovered_size_ = discovered_size_;
  return other;
}

void ByteStream::read_at(uint64_t offset, std::span<char> room) {
  for (size_t done = 0; done < room.size();) {
    const ssize_t count =
        ::pread(fd_, &room[done], room.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) fail(name());
    if (count == 0) throw InputError("the file was cut while it was read");
    done += static_cast<size_t>(std::max<ssize_t>(count, 0));
  }
}

void ByteStream::open() {
  if (path_) {
    // Without O_NONBLOCK, a FIFO would wait here for its writer, where stop() cannot reach.
    owned_ = Descriptor(::open(path_->c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    if (!owned_) refuse(path_->native(), errno);
    fd_ = owned_.get();
  }
  struct stat status{};
  if (::fstat(fd_, &status) != 0) fail(name());
  if (const off_t at = ::lseek(fd_, 0, SEEK_CUR); S_ISREG(status.st_mode) && at >= 0) start_ = at;
  opened_size_ = status.st_size;
  // A pipe counts in pages, and writes of the worst size leave each half empty.
  if (const int size = ::fcntl(fd_, F_GETPIPE_SZ); size > 0)
    capacity_ = static_cast<size_t>(size) / 2;
}

void ByteStream::open_instead(std::filesystem::path path) {
  path_ = std::move(path);
  position_ = 0;
  end_.reset();
  drain_.reset();
  open();
}

uint64_t ByteStream::unread_bytes() const {
  if (path_ && !owned_) return 0;
  return start_ ? bytes_in_file_after(fd_, *start_ + static_cast<off_t>(position_))
                : bytes_waiting_in(fd_);
}

void ByteStream::rewind() {
  if (::lseek(fd_, *start_, SEEK_SET) < 0) fail(name());
  position_ = 0;
  end_.reset();
}

size_t ByteStream::read(std::span<char> room, Instant deadline, bool mid_row) {
  while (!end_) {
    if (stopping()) return drain(room, deadline, mid_row);
    if (seekable() || wait(deadline)) {
      if (const size_t count = read_now(room)) return count;
    } else if (Clock::now() >= deadline) {
      break;
    }
  }
  return 0;
}

size_t ByteStream::drain(std::span<char> room, Instant deadline, bool mid_row) {
  if (!drain_) drain_ = {.bytes = seekable() ? 0 : bytes_waiting_in(fd_)};
  if (drain_->bytes > 0 && wait(Instant())) {
    const size_t count = read_now(room.first(std::min(room.size(), drain_->bytes)));
    drain_->bytes -= count;
    if (count > 0) return count;
  }
  // A caller that cannot wait has rows to pass on, which may take longer than our patience lasts.
  if (mid_row && !drain_->deadline && Clock::now() >= deadline) return 0;
  if (!drain_->deadline) drain_->deadline = Clock::now() + last_row_patience;
  while (mid_row && !seekable() && !end_ && Clock::now() < *drain_->deadline) {
    // A byte at a time, so as not to take the start of yet another row.
    if (wait(*drain_->deadline) && read_now(room.first(1)) > 0) return 1;
  }
  end_ = EndReason::stopped;
  return 0;
}

void ByteStream::require_whole() const {
  struct stat status{};
  if (::fstat(fd_, &status) != 0) fail(name());
  // A file of /proc has no size, and one of /sys has more than it gives.
  const off_t reached = *start_ + static_cast<off_t>(position_);
  if (opened_size_ > 0 && status.st_size < std::max(opened_size_, reached)) {
    throw InputError(fmt::format(
        "the file was cut from {} bytes to {} while it was read, so rows may be missing",
        std::max(opened_size_, reached), status.st_size));
  }
}

size_t ByteStream::read_now(std::span<char> room) {
  const ssize_t count = ::read(fd_, room.data(), room.size());
  if (count < 0 && errno != EINTR && errno != EAGAIN) fail(name());
  if (count == 0 && seekable()) require_whole();
  // The signal that stopped us may also have killed the writer, in the middle of a row.
  if (count == 0) end_ = stopping() ? EndReason::stopped : EndReason::complete;
  const auto bytes = static_cast<size_t>(std::max<ssize_t>(count, 0));
  position_ += bytes;
  return bytes;
}

}  // namespace swell
