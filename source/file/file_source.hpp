// The `file` source: one file or FIFO, the files of a glob, or a file that is followed.
#pragma once

#include <filesystem>
#include <memory>

#include "engine/graph/scanner.hpp"
#include "format/core/read_options.hpp"

namespace swell {

// With no format in `options`, the path's extension chooses among the candidates if it can.
std::unique_ptr<Scanner> make_file_source(const std::filesystem::path& path, ReadOptions options);
std::unique_ptr<Scanner> make_following_source(const std::filesystem::path& path,
                                               ReadOptions options);

}  // namespace swell
