// The connector that follows every file of a glob, those that appear later too. It knows a file by
// its inode, so one that is renamed is neither lost nor read again.
#pragma once

#include <memory>

#include "source/file/glob.hpp"
#include "source/file/tailed_file.hpp"

namespace swell {

std::unique_ptr<PushConnector> make_glob_follower(std::filesystem::path pattern, FileOrder order,
                                                  FollowOptions options);

}  // namespace swell
