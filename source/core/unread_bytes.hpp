// How much waits to be read from a descriptor.
#pragma once

#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>

namespace swell {

// The bytes that are waiting to be read from a pipe, a terminal or a socket.
inline uint64_t bytes_waiting_in(int descriptor) {
  int held = 0;
  return ioctl(descriptor, FIONREAD, &held) == 0 ? static_cast<uint64_t>(std::max(held, 0)) : 0;
}

inline uint64_t bytes_in_file_after(int descriptor, off_t offset) {
  struct stat status{};
  return fstat(descriptor, &status) == 0
             ? static_cast<uint64_t>(std::max<off_t>(status.st_size - offset, 0))
             : 0;
}

}  // namespace swell
