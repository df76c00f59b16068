#include "sink/folder/partition_spool.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "sink/core/file_calls.hpp"

namespace swell {
namespace {

constexpr size_t most_held_bytes = size_t{16} << 20;

void require_spool(bool has_worked) {
  if (!has_worked)
    throw std::system_error(errno, std::generic_category(),
                            "cannot keep rows in the temporary folder, which TMPDIR names");
}

}  // namespace

void PartitionSpool::add(Text partition, Text row) {
  auto found = partitions_.find(partition);
  if (found == partitions_.end()) found = partitions_.emplace(partition, Partition()).first;
  Partition& own = found->second;
  const size_t before = own.held.size();
  append_frame(own.held, row);
  const size_t added = own.held.size() - before;
  bytes_ += added;
  largest_ = std::max(largest_, own.bytes += added);
  held_ += added;
  if (held_ >= most_held_bytes) spill();
}

void PartitionSpool::spill() {
  if (!file_) {
    std::string path = std::filesystem::temp_directory_path() / "swell-XXXXXX";
    file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    require_spool(file_ && unlink(path.c_str()) == 0);
  }
  for (auto& [name, partition] : partitions_) {
    std::string frames;
    frames.swap(partition.held);
    if (!frames.empty()) partition.spilled.emplace_back(file_end_, frames.size());
    require_spool(write_whole(file_, frames));
    file_end_ += std::ssize(frames);
  }
  held_ = 0;
}

void PartitionSpool::read(const std::function<void(const std::string&, Text)>& take) const {
  std::string frames;
  for (const auto& [name, partition] : partitions_) {
    for (const auto& [offset, length] : partition.spilled) {
      frames.resize(length);
      require_spool(::pread(file_.get(), frames.data(), length, offset) == std::ssize(frames));
      take(name, frames);
    }
    if (!partition.held.empty()) take(name, partition.held);
  }
}

}  // namespace swell
