// The lines of a file from its start and as it grows, and then of each file that takes its name.
#pragma once

#include <filesystem>

#include "operators/input/feed.hpp"

namespace swell {

std::unique_ptr<Feed> make_follow_feed(std::filesystem::path path);

}  // namespace swell
