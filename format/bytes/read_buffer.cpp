#include "format/bytes/read_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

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

ReadBuffer::ReadBuffer(DecodedStream& stream, bool sampling)
    : stream_(stream),
      memory_(reserve()),
      released_(working_bytes),
      holding_(sampling && !stream.seekable()) {}

ReadBuffer::~ReadBuffer() { ::munmap(memory_, capacity); }

bool ReadBuffer::fill(Instant deadline) {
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
  if (dropped_ > 0) {
    stream_.rewind();
    end_ = 0;
  }
  begin_ = 0;
  dropped_ = 0;
  holding_ = false;
}

void ReadBuffer::release() {
  discard(released_, round_down(begin_));
  released_ = std::max(released_, round_down(begin_));
}

void ReadBuffer::discard(size_t from, size_t to) {
  if (from < to) ::madvise(memory_ + from, to - from, MADV_DONTNEED);
}

}  // namespace swell
