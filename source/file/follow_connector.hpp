// The connector that reads a file from its start and as it grows. Its splits are generations: each
// file that takes the name, and each fresh start after a truncation.
#pragma once

#include <filesystem>
#include <memory>

#include "format/bytes/connector.hpp"

namespace swell {

std::unique_ptr<PushConnector> make_follow_connector(std::filesystem::path path);

}  // namespace swell
