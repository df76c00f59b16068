// The sending end of a channel, a record at a time. No call waits, and one thread makes them all.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "transport/shm/reader_control.hpp"
#include "transport/shm/records.hpp"

namespace swell::shm {

struct Sizes {
  size_t generation = size_t{512} << 10;  // Rounded up to whole pages. At most 1 GiB.
  size_t cap = size_t{1} << 30;           // Limits the memory in use. At least two generations.
  size_t spare = size_t{4} << 20;         // Released memory that is kept for reuse.
};

using ReaderId = uint64_t;

class Writer {
 public:
  // A reader of a link may have lent its pages to another process, which outlives it.
  enum class DeadReaders { dropped, kept };

  // Throws std::invalid_argument or std::system_error.
  explicit Writer(const Sizes& sizes, DeadReaders dead = DeadReaders::dropped);

  // The size of a generation that holds `records` records of `length` bytes each.
  static size_t generation_for(size_t records, size_t length);
  size_t max_record_bytes() const { return generation_bytes_ - 2 * sizeof(RecordHeader); }

  // The descriptor makes a Reader, which starts at the next record. Once every copy of it has been
  // closed, the reader holds no memory, and is dropped when that is noticed.
  std::pair<ReaderId, Descriptor> add_reader();
  // The pages that the reader still views may then be overwritten.
  void drop_reader(ReaderId reader) { readers_.erase(reader); }

  size_t readers() const { return readers_.size(); }

  // Room for the next record, to be filled before it is published. Empty at the memory cap.
  std::optional<std::span<std::byte>> append(size_t length, RecordHeader::Kind kind);
  uint64_t records() const { return end_.records; }

  // Publishes the first `records` records to one reader, without waking it.
  void publish(ReaderId reader, uint64_t records);
  void wake(ReaderId reader);
  // Publishes every record to every reader, and wakes the readers.
  void publish();
  // Publishes every record, and marks the end of the channel.
  void close();

  // Call before sleeping at the memory cap. Returns false if there is room after all.
  bool arm(WakeSet& wakes);

  // Drops the readers that have gone, and frees what all the rest have left. Appending does that
  // too, whenever it needs another generation.
  void trim();
  size_t cap_bytes() const { return slots_ * generation_bytes_; }
  size_t resident_bytes() const { return shm::resident_bytes(for_readers_); }

 private:
  Writer(const Sizes& sizes, DeadReaders dead, const Descriptor& memory);

  bool can_drop(const ReaderControl& reader) const {
    return reader.other_end_has_gone() && dead_ == DeadReaders::dropped;
  }

  uint64_t oldest_generation() const { return end_.generation + 1 - in_use_.size(); }
  bool has_free_slot() const { return in_use_.size() < slots_; }
  void reclaim();
  const ReaderControl* oldest_living_reader();
  bool extend();
  std::byte* put(RecordHeader header);

  DeadReaders dead_;
  size_t generation_bytes_;
  size_t slots_;
  size_t spare_slots_;
  Mapping memory_;
  Descriptor for_readers_;

  std::map<ReaderId, ReaderControl> readers_;
  ReaderId next_reader_ = 0;

  Position end_;
  std::deque<uint64_t> in_use_{0};  // The slot of each generation, from the oldest.
  std::deque<uint64_t> warm_;       // Released slots, the most recent last.
  std::vector<uint64_t> discarded_;
};

}  // namespace swell::shm
