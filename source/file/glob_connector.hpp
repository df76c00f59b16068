// The connector for a glob. Its splits are the files that match, in the order of their names.
#pragma once

#include <filesystem>
#include <memory>

#include "format/bytes/connector.hpp"

namespace swell {

std::unique_ptr<PullConnector> make_glob_connector(std::filesystem::path pattern);

}  // namespace swell
