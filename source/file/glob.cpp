#include "source/file/glob.hpp"

#include <fnmatch.h>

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
  if (!is_glob(folder / *part)) return add_matches(folder / *part, next, end, found);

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

}  // namespace

bool is_glob(const Path& path) {
  std::error_code ignored;
  for (Path start; const Path& part : path) {
    start /= part;
    if (part.native().find_first_of("*?[") != std::string::npos && !exists(start, ignored))
      return true;
  }
  return false;
}

std::vector<Path> files_matching(const Path& pattern) {
  std::set<Path> found;
  const Path whole = pattern.filename() == "**" ? pattern / "*" : pattern;
  add_matches({}, whole.begin(), whole.end(), found);
  return {found.begin(), found.end()};
}

}  // namespace swell
