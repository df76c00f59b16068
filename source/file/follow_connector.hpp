// The connector that reads a file as it grows. Its splits are generations: each
// file that takes the name, and each fresh start after a truncation.
#pragma once

#include <filesystem>
#include <memory>

#include "source/file/tailed_file.hpp"

namespace swell {

std::unique_ptr<PushConnector> make_follow_connector(std::filesystem::path path,
                                                     FollowOptions options = {});

}  // namespace swell
