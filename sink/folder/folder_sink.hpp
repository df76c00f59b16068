// The sink that writes a folder of whole files, with a folder within it for each partition.
//
// No file is open while rows come. They wait in a spool until it is time to roll, and the files are
// then written one after another. With checkpoints the rows are staged there too, and a roll is
// written only once its checkpoint is complete. Its files' names depend on nothing else, so a run
// that finds a roll half done writes the same files again.
#pragma once

#include <filesystem>
#include <memory>

#include "client/s3/s3_client.hpp"
#include "engine/graph/sink.hpp"
#include "format/core/format.hpp"

namespace swell {

struct FolderOptions {
  std::filesystem::path path;
  OutputFormatPtr format;
  std::string extension;
  bool live = false;
  std::vector<std::string> partition_by = {};
  size_t roll_bytes = size_t{128} << 20;  // Counts one partition's rows, as they are held.
  Duration roll_every = std::chrono::minutes(1);
  S3Options s3 = {};
};

// Throws QueryError or Unavailable.
std::unique_ptr<Sink> make_folder_sink(FolderOptions options);

}  // namespace swell
