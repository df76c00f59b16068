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
};

std::unique_ptr<Sink> make_file_sink(FileOptions options);

}  // namespace swell
