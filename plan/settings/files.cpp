#include "plan/settings/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include "plan/settings/document.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_file_bytes = size_t{16} << 20;

std::string reason(int error) { return std::generic_category().message(error); }

fs::path place_of(const fs::path& path) {
  std::error_code ignored;
  const fs::path place = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  return place.empty() ? path : place;
}

}  // namespace

std::string read_small_file(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 65536> chunk;
  while (text.size() <= max_file_bytes) {
    const ssize_t length = file ? ::read(file.get(), chunk.data(), chunk.size()) : -1;
    if (length < 0)
      throw UsageError(fmt::format("cannot read {}: {}", path.string(), reason(errno)));
    if (length == 0) return text;
    text.append(chunk.data(), static_cast<size_t>(length));
  }
  throw UsageError(
      fmt::format("{} is longer than the limit of {} MiB", path.string(), max_file_bytes >> 20));
}

std::string read_text_file(const fs::path& path) {
  std::string text = read_small_file(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw UsageError(path.string() + ": it is in UTF-16; save it as UTF-8");
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  if (!fs::exists(a, ignored)) return place_of(a) == place_of(b);
  return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
}

std::optional<std::string> why_unwritable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return reason(EISDIR);
  const fs::path target = fs::exists(path, ignored) ? path : place_of(path).parent_path() / ".";
  if (::access(target.c_str(), W_OK) != 0) return reason(errno);
  return std::nullopt;
}

void replace_file(const std::filesystem::path& path, std::string_view text) {
  const std::filesystem::path partial = path.string() + "." + std::to_string(getpid()) + ".partial";
  std::error_code error;
  if (!(std::ofstream(partial) << text << std::flush)) error = {errno, std::generic_category()};
  if (!error) std::filesystem::rename(partial, path, error);
  if (!error) return;
  std::error_code ignored;
  std::filesystem::remove(partial, ignored);
  throw std::system_error(error, "cannot write " + path.string());
}

void replace_secret_file(const std::filesystem::path& path, std::string_view text) {
  const mode_t before = umask(0077);
  const std::shared_ptr<void> restore(nullptr, [before](void*) { umask(before); });
  replace_file(path, text);
}

}  // namespace swell
