// A file of state: blocks, each of which is a batch of one table's rows and has a checksum.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/checkpoint/manifest.hpp"

namespace swell {

struct StateBlock {
  StateBlock(size_t of_table, StateChange how, std::span<const Column> columns, Selection rows);

  uint32_t table;
  StateChange change;
  size_t size;
  std::unique_ptr<std::byte[]> bytes;  // NOLINT(modernize-avoid-c-arrays): it is not zeroed.
};

// The file is made by its first block.
class StateFileWriter {
 public:
  StateFileWriter(Storage& storage, std::string name) : storage_(storage), made_{std::move(name)} {}

  void add(const StateBlock& block);
  // Syncs the file. Gives nothing if there is none.
  std::optional<StateFile> finish();

 private:
  Storage& storage_;
  StateFile made_;
  uint64_t synced_ = 0;
  std::unique_ptr<Storage::File> file_;
};

// `rows` lasts for the call.
using TakeStateRows = std::function<void(size_t table, StateChange, const Batch& rows)>;

// Throws QueryError if the file is damaged.
void read_state_file(const Storage& storage, const StateFile& file,
                     std::span<const StateTable> tables, const TakeStateRows& take);

}  // namespace swell
