#include "format/core/format.hpp"

#include <algorithm>
#include <string>

#include "data/ascii.hpp"

namespace swell {

FormatPtr format_of_path(std::span<const FormatPtr> candidates, const std::filesystem::path& path) {
  std::string extension = path.extension();
  const auto is = [&](std::string_view other) { return equal_in_any_case(extension, other); };
  if (is(".gz") || is(".zst") || is(".zstd")) extension = path.stem().extension();
  for (const FormatPtr& format : candidates) {
    if (std::ranges::any_of(format->extensions(), is)) return format;
  }
  return nullptr;
}

}  // namespace swell
