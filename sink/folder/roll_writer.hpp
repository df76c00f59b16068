// Writes the rows of one roll as the files of its partitions.
#pragma once

#include "data/packed_rows.hpp"
#include "sink/folder/folder_sink.hpp"
#include "sink/folder/partition_spool.hpp"
#include "sink/folder/whole_files.hpp"

namespace swell {

// All that the names and the rows of a roll's files depend on, besides its spool.
struct RollPlan {
  std::string name;
  uint64_t file_bytes;
  Schema schema;
};

class RollWriter {
 public:
  // The arguments must outlive this.
  RollWriter(const FolderOptions& options, const StopEvent& stop)
      : options_(options), stop_(stop), files_(make_whole_files(options.path, options.s3, stop)) {}

  void open() { files_->open(); }
  void write(const RollPlan& plan, const PartitionSpool& spool);

 private:
  void begin_file(const RollPlan& plan, const std::string& partition);
  void write_rows();
  void finish_file();

  const FolderOptions& options_;
  const StopEvent& stop_;
  std::unique_ptr<WholeFiles> files_;

  std::vector<Layout> layouts_;
  std::optional<std::string> partition_;
  size_t files_begun_ = 0;             // The files begun for the current partition.
  std::unique_ptr<RowWriter> writer_;  // While a file is open.
  size_t row_bytes_ = 0;
  std::vector<const char*> rows_;
  std::string out_;
  Arena arena_;
};

}  // namespace swell
