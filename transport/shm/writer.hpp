// The sending end of a channel, a record at a time. No call waits, and one thread makes them all.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "transport/shm/layout.hpp"
#include "transport/shm/port.hpp"

namespace swell::shm {

struct Sizes {
  size_t generation = size_t{512} << 10;  // Rounded up to whole pages. At most 1 GiB.
  size_t cap = size_t{1} << 30;           // On all the generations in use. At least two.
  size_t spare = size_t{4} << 20;         // Of the generations that were left, what is kept warm.
};

using ReaderId = uint64_t;

class Writer {
 public:
  // Throws std::invalid_argument or std::system_error.
  explicit Writer(const Sizes& sizes);

  // The size of a generation that is to hold so many records of that length.
  static size_t generation_for(size_t records, size_t length);
  size_t max_record_bytes() const { return generation_bytes_ - 2 * sizeof(RecordHeader); }

  // The descriptor makes a Reader, which starts at the next record. Once every copy of it has been
  // closed, the reader holds no memory, and is dropped when that is noticed.
  std::pair<ReaderId, Descriptor> add_reader();
  // The pages that it still views may then be written over.
  void drop_reader(ReaderId reader) { ports_.erase(reader); }
  bool has_reader(ReaderId reader) const { return ports_.contains(reader); }
  size_t readers() const { return ports_.size(); }

  // Room for the next record, to be filled before it is published. Nothing at the cap.
  std::optional<std::span<std::byte>> append(size_t length, RecordHeader::Kind kind);
  uint64_t records() const { return end_.records; }

  // Shows the first so many records to one reader, which may sleep on until it is woken.
  void publish(ReaderId reader, uint64_t records);
  void wake(ReaderId reader);
  // Shows them all to every reader, and wakes those.
  void publish();
  // The same, and says that there will be no more.
  void close();

  // Before sleeping at the cap. False if there is room after all.
  bool arm(WakeSet& wakes);

  // Drops the readers that have gone, and frees what all the rest have left. Appending does that
  // too, whenever it needs another generation.
  void trim();
  size_t cap_bytes() const { return slots_ * generation_bytes_; }
  size_t resident_bytes() const { return shm::resident_bytes(for_readers_); }

 private:
  Writer(const Sizes& sizes, const Descriptor& memory);

  uint64_t oldest_generation() const { return end_.generation + 1 - in_use_.size(); }
  bool has_free_slot() const { return in_use_.size() < slots_; }
  void reclaim();
  const Port* oldest_living_reader();
  bool extend();
  std::byte* put(RecordHeader header);

  size_t generation_bytes_;
  size_t slots_;
  size_t spare_slots_;
  Mapping memory_;
  Descriptor for_readers_;

  std::map<ReaderId, Port> ports_;
  ReaderId next_reader_ = 0;

  Position end_;
  std::deque<uint64_t> in_use_{0};  // The slot of each generation, from the oldest.
  std::deque<uint64_t> warm_;       // The most recently left is last.
  std::vector<uint64_t> discarded_;
};

}  // namespace swell::shm
