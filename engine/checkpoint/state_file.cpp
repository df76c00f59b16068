#include "engine/checkpoint/state_file.hpp"

#include <system_error>

#include "data/arena.hpp"
#include "data/checksum.hpp"
#include "engine/wire/encoding.hpp"

namespace swell {

namespace {

struct BlockHeader {
  uint32_t table;
  uint32_t change;
  uint64_t size;
  uint64_t checksum;
};

// It covers the header and the block's place too, so a block of another file does not pass.
uint64_t block_checksum(const BlockHeader& header, Bytes body, const std::string& file,
                        uint64_t offset) {
  const uint64_t place = checksum_of(std::as_bytes(std::span(file)), offset);
  return checksum_of(body,
                     checksum_of(bytes_of(header).first(offsetof(BlockHeader, checksum)), place));
}

}  // namespace

StateBlock::StateBlock(size_t of_table, StateChange how, std::span<const Column> columns,
                       Selection rows)
    : table(static_cast<uint32_t>(of_table)),
      change(how),
      size(encoded_size(columns, rows)),
      bytes(new std::byte[size]) {
  encode_batch(columns, rows, bytes.get());
}

void StateFileWriter::add(const StateBlock& block) {
  if (!file_) file_ = storage_.create(made_.name);
  const Bytes body(block.bytes.get(), block.size);
  BlockHeader header{block.table, static_cast<uint32_t>(block.change), block.size, 0};
  header.checksum = block_checksum(header, body, made_.name, made_.bytes);
  file_->append(bytes_of(header));
  file_->append(body);
  made_.bytes += sizeof header + block.size;
  // Syncing a great file all at once would hold up the syncs of checkpoints for seconds.
  constexpr uint64_t most_unsynced = uint64_t{32} << 20;
  if (made_.bytes - synced_ < most_unsynced) return;
  file_->sync();
  synced_ = made_.bytes;
}

std::optional<StateFile> StateFileWriter::finish() {
  if (!file_) return std::nullopt;
  std::exchange(file_, nullptr)->close();
  return made_;
}

void read_state_file(const Storage& storage, const StateFile& file,
                     std::span<const StateTable> tables, const TakeStateRows& take) {
  const std::string path = storage.path() / file.name;
  uint64_t offset = 0;
  const auto read = [&](std::span<std::byte> room) {
    try {
      if (storage.read(file.name, offset, room) < room.size())
        refuse_damaged(path, "it is cut short");
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::no_such_file_or_directory) throw;
      refuse_damaged(path, "it is missing, or is on another host");
    }
    offset += room.size();
  };
  for (Arena arena; offset < file.bytes; arena.clear()) {
    const uint64_t start = offset;
    BlockHeader header{};
    read(std::as_writable_bytes(std::span(&header, 1)));
    const auto body = arena.allocate<std::byte>(std::min(header.size, file.bytes));
    read(body);
    if (header.checksum != block_checksum(header, body, file.name, start) ||
        header.table >= tables.size())
      refuse_damaged(path, "its checksum is wrong at byte " + std::to_string(start));
    std::vector<Layout> layouts = tables[header.table].layouts();
    const auto change = static_cast<StateChange>(header.change);
    if (change == StateChange::erase) layouts.resize(tables[header.table].identity);
    ByteReader in(body);
    take(header.table, change, decode_batch(layouts, in, arena));
  }
}

}  // namespace swell
