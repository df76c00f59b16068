// The system calls that every sink of files makes.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "transport/core/descriptor.hpp"

namespace swell {

// A new name is durable only once its folder is. Not every file system can sync one.
inline void sync_folder(const std::filesystem::path& folder) {
  if (const Descriptor opened{::open(folder.c_str(), O_RDONLY | O_CLOEXEC)}) ::fsync(opened.get());
}

[[noreturn]] inline void fail_to_write(const std::filesystem::path& path, int error = errno) {
  throw std::system_error(error, std::generic_category(), "cannot write '" + path.string() + "'");
}

}  // namespace swell
