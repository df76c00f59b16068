// The sink that writes to a file, which looks complete only if it is.
#pragma once

#include <filesystem>
#include <memory>

#include "engine/graph/sink.hpp"
#include "format/text_format.hpp"

namespace swell {

struct FileOptions {
  std::filesystem::path path;
  TextFormat format = TextFormat::jsonl;
  bool live = false;  // Append to the file, in place of replacing it when the query has succeeded.
  bool spreadsheet = false;
};

std::unique_ptr<Sink> make_file_sink(FileOptions options);

}  // namespace swell
