// A file that a sink has open, and the checks that keep two writers apart. Every call throws an
// error that names the file.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "sink/core/file_calls.hpp"

namespace swell {

struct OutputFile {
  struct stat status() const;
  std::string read_at(off_t offset, size_t most) const;
  void truncate(off_t size) const;
  void sync() const;

  // Takes a lock, which lasts as long as the descriptor. A file system without locks cannot tell
  // whether another has one, and goes on.
  void lock() const;
  // `header` has its line end.
  void require_header(const std::string& header) const;
  bool is_standard_output() const;

  std::filesystem::path path;  // The path that the file was opened by.
  Descriptor descriptor;
};

[[noreturn]] void refuse_to_write(const std::filesystem::path& path, const std::string& reason);
[[noreturn]] void refuse_as_busy(const std::filesystem::path& path);

// Where the links lead, even if nothing is there yet. One that stands for an open descriptor, as
// /dev/stdout does, leads to no file that is ours to replace, and gives nothing.
std::optional<std::filesystem::path> follow_links(std::filesystem::path path);

// A rename would ignore the file's permissions, and take it from under a live query.
void require_replaceable(const std::filesystem::path& target);

}  // namespace swell
