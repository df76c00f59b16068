#include "source/file/glob.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cstring>
#include <ranges>
#include <set>

#include "data/error.hpp"

namespace swell {
namespace {

using Path = std::filesystem::path;

void add_matches(const Path& folder, Path::iterator part, const Path::iterator& end,
                 std::set<Path>& found) {
  std::error_code error;
  if (part == end) {
    // One that cannot be looked at is kept, for its reader to say why.
    if (is_regular_file(folder, error) || (error && is_symlink(folder, error)))
      found.insert(folder);
    return;
  }
  const auto next = std::next(part);
  if (!part->has_filename() || !is_glob(folder / *part))
    return add_matches(folder / *part, next, end, found);

  const bool any_depth = *part == "**";
  if (any_depth) add_matches(folder, next, end, found);
  for (const auto& entry :
       std::filesystem::directory_iterator(folder.empty() ? "." : folder, error)) {
    const Path name = entry.path().filename();
    if (fnmatch(part->c_str(), name.c_str(), FNM_PERIOD) != 0) continue;
    if (!any_depth || !entry.is_symlink())
      add_matches(folder / name, any_depth ? part : next, end, found);
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
    throw QueryError("path", "cannot list '" + folder.string() + "': " + error.message());
}

bool matches_from(Path::iterator part, const Path& pattern, Path::iterator name, const Path& path) {
  if (part == pattern.end() || name == path.end())
    return part == pattern.end() && name == path.end();
  if (*part == "**" && matches_from(std::next(part), pattern, name, path)) return true;
  return (*part == *name || fnmatch(part->c_str(), name->c_str(), FNM_PERIOD) == 0) &&
         matches_from(*part == "**" ? part : std::next(part), pattern, std::next(name), path);
}

Path ending_in_names(const Path& pattern) {
  if (!pattern.has_filename()) return pattern / "**/*";
  return pattern.filename() == "**" ? pattern / "*" : pattern;
}

// Writers keep their drafts and their markers under such names.
bool is_hidden_in(const Path& pattern, const Path& path) {
  const auto own = std::ranges::distance(pattern.parent_path());
  return !pattern.has_filename() &&
         std::ranges::any_of(path | std::views::drop(own),
                             [](const Path& name) { return name.native().starts_with('_'); });
}

}  // namespace

bool comes_before(const Path& a, const Path& b, FileOrder order) {
  return order == FileOrder::natural ? strverscmp(a.c_str(), b.c_str()) < 0 : a < b;
}

bool has_wildcard(const Path& path) {
  return !path.has_filename() || path.native().find_first_of("*?[") != std::string::npos;
}

bool matches_glob(const Path& pattern, const Path& path) {
  const Path whole = ending_in_names(pattern);
  return matches_from(whole.begin(), whole, path.begin(), path) && !is_hidden_in(pattern, path);
}

bool is_glob(const Path& path) {
  if (!path.has_filename()) return true;
  std::error_code ignored;
  for (Path start; const Path& part : path) {
    start /= part;
    if (part.has_filename() && has_wildcard(part) && !exists(start, ignored)) return true;
  }
  return false;
}

std::vector<Path> files_matching(const Path& pattern, FileOrder order) {
  std::set<Path> found;
  const Path whole = ending_in_names(pattern);
  add_matches({}, whole.begin(), whole.end(), found);
  std::erase_if(found, [&](const Path& path) { return is_hidden_in(pattern, path); });
  std::vector<Path> files(found.begin(), found.end());
  std::ranges::sort(files,
                    [order](const Path& a, const Path& b) { return comes_before(a, b, order); });
  return files;
}

}  // namespace swell
