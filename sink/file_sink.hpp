// The sink that writes to a file, which looks complete only if it is.
#pragma once

#include <filesystem>
#include <memory>

#include "engine/graph/sink.hpp"
#include "format/core/format.hpp"

namespace swell {

struct FileOptions {
  std::filesystem::path path;
  OutputFormatPtr format;
  bool live = false;  // Append to the file, in place of replacing it when the query has succeeded.
  bool shows_rows_at_once = false;  // With checkpoints, so that a crash may repeat some.
};

std::unique_ptr<Sink> make_file_sink(FileOptions options);

}  // namespace swell
