// Anonymous memory that processes can share. It has no name, and goes with its last user.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "transport/core/descriptor.hpp"

namespace swell::shm {

// Makes zeroed memory, whose pages are allocated when first touched. Its size is sealed, so no
// process can truncate it under another. Every function here may throw std::system_error.
Descriptor make_memory(size_t bytes);
// The same memory, through a descriptor that cannot write it or map it for writing.
Descriptor read_only(const Descriptor& memory);
// The bytes of `memory` that are allocated.
size_t resident_bytes(const Descriptor& memory);

class Mapping {
 public:
  enum class Access { read, write };

  // Throws Malformed unless `memory` is as make_memory(bytes) makes it.
  Mapping(const Descriptor& memory, size_t bytes, Access access);
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  ~Mapping();

  std::span<std::byte> bytes() const { return bytes_; }
  // Gives whole pages back to the system. They read as zeros again, in every process.
  void discard(size_t offset, size_t bytes) const;

 private:
  std::span<std::byte> bytes_;
};

size_t whole_pages(size_t bytes);

}  // namespace swell::shm
