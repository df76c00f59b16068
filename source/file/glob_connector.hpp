// The connector for a glob. Its splits are the files that match.
#pragma once

#include <filesystem>
#include <memory>

#include "format/bytes/connector.hpp"
#include "source/file/glob.hpp"

namespace swell {

std::unique_ptr<PullConnector> make_glob_connector(std::filesystem::path pattern,
                                                   FileOrder order = FileOrder::by_name);

}  // namespace swell
