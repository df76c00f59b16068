#include "format/core/format.hpp"

#include <algorithm>
#include <string>

#include "data/ascii.hpp"

namespace swell {

std::string plain_extension(const std::filesystem::path& path) {
  if (!path.has_filename() && path.has_relative_path()) return plain_extension(path.parent_path());
  const auto is = [&](Text other) { return equal_in_any_case(path.extension().native(), other); };
  return is(".gz") || is(".zst") || is(".zstd") ? path.stem().extension() : path.extension();
}

FormatPtr format_of_path(std::span<const FormatPtr> candidates, const std::filesystem::path& path) {
  const std::string extension = plain_extension(path);
  const auto is = [&](Text other) { return equal_in_any_case(extension, other); };
  for (const FormatPtr& format : candidates) {
    if (std::ranges::any_of(format->extensions(), is)) return format;
  }
  return nullptr;
}

}  // namespace swell
