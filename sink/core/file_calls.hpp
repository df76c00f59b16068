// The system calls that every sink of files makes.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <string_view>

#include "transport/core/descriptor.hpp"

namespace swell {

// To a regular file. False after an error, which is in errno.
inline bool write_whole(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.get(), bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

// A new name is durable only once its folder is. Not every file system can sync one.
inline void sync_folder(const std::filesystem::path& folder) {
  if (const Descriptor opened{::open(folder.c_str(), O_RDONLY | O_CLOEXEC)}) ::fsync(opened.get());
}

[[noreturn]] inline void fail_to_write(const std::filesystem::path& path, int error = errno) {
  throw std::system_error(error, std::generic_category(), "cannot write '" + path.string() + "'");
}

}  // namespace swell
