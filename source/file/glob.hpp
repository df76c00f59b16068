// Paths with *, ? and [...] in them, and ** for any depth of folders. One that ends in / stands
// for every file under it, but for those under a name that starts with . or _.
#pragma once

#include <filesystem>
#include <vector>

namespace swell {

// In the natural order, part-2 comes before part-10.
enum class FileOrder : uint8_t { by_name, natural };

bool comes_before(const std::filesystem::path& a, const std::filesystem::path& b, FileOrder order);

bool has_wildcard(const std::filesystem::path& path);
// True if it has one, and no file has that very name.
bool is_glob(const std::filesystem::path& path);
// By the names alone.
bool matches_glob(const std::filesystem::path& pattern, const std::filesystem::path& path);

// The regular files that match. A part of the path that exists is taken as it is, so a query's
// folder may have any name.
std::vector<std::filesystem::path> files_matching(const std::filesystem::path& pattern,
                                                  FileOrder order = FileOrder::by_name);

}  // namespace swell
