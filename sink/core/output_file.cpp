#include "sink/core/output_file.hpp"

#include <sys/file.h>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"

namespace swell {

struct stat OutputFile::status() const {
  struct stat result{};
  if (::fstat(descriptor.get(), &result) != 0) fail_to_write(path);
  return result;
}

std::string OutputFile::read_at(off_t offset, size_t most) const {
  std::string bytes(most, '\0');
  const ssize_t count = ::pread(descriptor.get(), bytes.data(), most, offset);
  if (count < 0) fail_to_write(path);
  bytes.resize(static_cast<size_t>(count));
  return bytes;
}

void OutputFile::truncate(off_t size) const {
  if (::ftruncate(descriptor.get(), size) != 0) fail_to_write(path);
}

void OutputFile::sync() const {
  if (::fsync(descriptor.get()) != 0) fail_to_write(path);
}

void OutputFile::lock() const {
  if (::flock(descriptor.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    refuse_as_busy(path);
}

void OutputFile::require_header(const std::string& header) const {
  const std::string wanted = header.substr(0, header.size() - 1);
  const size_t skipped =
      read_at(0, byte_order_mark.size()) == byte_order_mark ? byte_order_mark.size() : 0;
  const std::string start = read_at(static_cast<off_t>(skipped), wanted.size() + 128);
  const size_t from = start.starts_with(wanted) ? wanted.size() : 0;
  const std::string found = start.substr(0, start.find_first_of("\r\n", from));
  if (found != wanted) {
    refuse_to_write(path,
                    fmt::format("its header is {}, but these rows need {}; choose another path",
                                quote(found), quote(wanted)));
  }
}

bool OutputFile::is_standard_output() const {
  struct stat out{};
  return ::fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == status().st_dev &&
         out.st_ino == status().st_ino;
}

void refuse_to_write(const std::filesystem::path& path, const std::string& reason) {
  throw std::runtime_error(fmt::format("cannot write '{}': {}", path.string(), reason));
}

void refuse_as_busy(const std::filesystem::path& path) {
  refuse_to_write(path, "another run or sink is writing it");
}

std::optional<std::filesystem::path> follow_links(std::filesystem::path path) {
  constexpr int max_links = 40;  // As in the kernel.
  std::error_code ignored;
  for (int links = 0; is_symlink(path, ignored); ++links) {
    if (links == max_links) fail_to_write(path, ELOOP);
    const std::filesystem::path folder = canonical(absolute(path).parent_path());
    if (folder.string().starts_with("/proc/")) return std::nullopt;
    path = folder / read_symlink(path);
  }
  return path;
}

void require_replaceable(const std::filesystem::path& target) {
  const OutputFile old{target,
                       Descriptor(::open(target.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC))};
  if (!old.descriptor && errno != ENOENT) fail_to_write(target);
  if (old.descriptor) old.lock();
}

}  // namespace swell
