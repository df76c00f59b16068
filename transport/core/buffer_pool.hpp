// Reusable buffers. One thread takes them; any thread gives one back by dropping its last lease.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "transport/core/lease.hpp"

namespace swell {

class Buffer {
 public:
  Buffer() = default;

  explicit operator bool() const { return static_cast<bool>(lease_); }
  std::span<std::byte> bytes() const { return bytes_; }
  const Lease& lease() const { return lease_; }
  // Leaves this Buffer empty.
  Lease into_lease();

  // Holds `other` for as long as this buffer is leased. Call it before the buffer is shared.
  void keep(Lease other);
  bool keeps_others() const;

 private:
  friend class BufferPool;
  class Block;

  explicit Buffer(Block* block);

  Block* block_ = nullptr;
  std::span<std::byte> bytes_;
  Lease lease_;
};

// Hands out the most recently used buffer first, since it is the likeliest to be in cache. The pool
// bounds only its idle buffers: lanes and credits downstream bound those in use. Buffers may
// outlive their pool.
class BufferPool {
 public:
  BufferPool();

  // At least `bytes` long, aligned to a cache line, with unspecified contents.
  Buffer take(size_t bytes);

 private:
  friend class Buffer;
  struct Shelves;

  std::shared_ptr<Shelves> shelves_;
};

}  // namespace swell
