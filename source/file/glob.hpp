// Paths with *, ? and [...] in them, and ** for any depth of folders.
#pragma once

#include <filesystem>
#include <vector>

namespace swell {

// True if it has such a character, and no file has that very name.
bool is_glob(const std::filesystem::path& path);

// The regular files that match, in the order of their names. A part of the path that exists is
// taken as it is, so a query's folder may have any name.
std::vector<std::filesystem::path> files_matching(const std::filesystem::path& pattern);

}  // namespace swell
