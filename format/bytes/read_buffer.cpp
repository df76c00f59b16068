#include "format/bytes/read_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "data/limits.hpp"

namespace swell {
namespace {

constexpr size_t read_bytes = size_t{128} << 10;
// The start of the memory, which stays resident. Also the unit in which the rest is returned.
constexpr size_t working_bytes = size_t{1} << 20;
constexpr size_t capacity = sample_bytes + max_row_bytes + working_bytes;
static_assert(read_bytes + read_padding < working_bytes);

char* reserve() {
  void* memory = ::mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(memory);
}

size_t round_down(size_t bytes) { return bytes / working_bytes * working_bytes; }
size_t round_up(size_t bytes) { return round_down(bytes + working_bytes - 1); }

}  // namespace

ReadBuffer::ReadBuffer(DecodedStream& stream, bool sampling, bool has_digest)
    : stream_(stream),
      checksum_(has_digest ? std::optional(Checksum()) : std::nullopt),
      memory_(reserve()),
      released_(working_bytes),
      holding_(sampling && !stream.seekable()) {}

ReadBuffer::~ReadBuffer() { ::munmap(memory_, capacity); }

void ReadBuffer::hash_consumed() {
  if (!checksum_) return;
  const uint64_t from = std::exchange(hashed_, position());
  checksum_->add({memory_ + (from - dropped_), position() - from});
}

uint64_t ReadBuffer::digest() {
  hash_consumed();
  return checksum_->value();
}

bool ReadBuffer::fill(Instant deadline) {
  hash_consumed();
  if (!holding_ && begin_ > 0) {
    const size_t kept = end_ - begin_;
    std::memmove(memory_, memory_ + begin_, kept);
    discard(std::max(working_bytes, round_up(kept)), round_up(end_));
    dropped_ += begin_;
    begin_ = 0;
    end_ = kept;
    released_ = working_bytes;
  }
  const size_t count = stream_.read({memory_ + end_, read_bytes}, deadline, end_ > begin_);
  end_ += count;
  return count > 0 || stream_.end();
}

void ReadBuffer::rewind() {
  if (checksum_) checksum_.emplace();
  hashed_ = 0;
  if (dropped_ > 0) {
    stream_.rewind();
    end_ = 0;
  }
  begin_ = 0;
  dropped_ = 0;
  holding_ = false;
}

void ReadBuffer::release() {
  hash_consumed();
  discard(released_, round_down(begin_));
  released_ = std::max(released_, round_down(begin_));
}

void ReadBuffer::discard(size_t from, size_t to) {
  if (from < to) ::madvise(memory_ + from, to - from, MADV_DONTNEED);
}

}  // namespace swell
