#include "transport/shm/writer.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <system_error>

#include <fmt/format.h>

#include "transport/core/invariant.hpp"
#include "transport/shm/parcel.hpp"

namespace swell::shm {
namespace {

constexpr size_t max_generation_bytes = size_t{1} << 30;

size_t memory_bytes(const Sizes& sizes) {
  const size_t generation = whole_pages(sizes.generation);
  if (sizes.generation == 0 || sizes.generation > max_generation_bytes ||
      sizes.cap / generation < 2 || sizes.cap / generation > UINT32_MAX) {
    throw std::invalid_argument(fmt::format(
        "a channel's generation is {} bytes and its cap {}; expected a generation of up to 1 GiB, "
        "and a cap that holds from 2 to 2^32 of them, in whole pages",
        sizes.generation, sizes.cap));
  }
  return sizes.cap / generation * generation;
}

}  // namespace

Writer::Writer(const Sizes& sizes, DeadReaders dead)
    : Writer(sizes, dead, make_memory(memory_bytes(sizes))) {}

Writer::Writer(const Sizes& sizes, DeadReaders dead, const Descriptor& memory)
    : dead_(dead),
      generation_bytes_(whole_pages(sizes.generation)),
      slots_(sizes.cap / generation_bytes_),
      spare_slots_(sizes.spare / generation_bytes_),
      memory_(memory, memory_bytes(sizes), Mapping::Access::write),
      for_readers_(read_only(memory)) {}

size_t Writer::generation_for(size_t records, size_t length) {
  return whole_pages(records * (sizeof(RecordHeader) + padded(length)) + sizeof(RecordHeader));
}

std::pair<ReaderId, Descriptor> Writer::add_reader() {
  trim();  // Otherwise dead readers could pile up unnoticed.
  auto [near, far] = connected_pair();
  const Descriptor page = make_memory(sizeof(ControlBlock));
  ReaderControl control(std::move(near), page);
  control.state().published.count = end_.records;
  control.state().left.count = end_.generation;
  const ReaderSetup setup{.generation_bytes = generation_bytes_, .slots = slots_, .start = end_};
  send_parcel(control.socket(), bytes_of(setup), {for_readers_.get(), page.get()});
  readers_.emplace(next_reader_, std::move(control));
  return {next_reader_++, std::move(far)};
}

std::byte* Writer::put(RecordHeader header) {
  const auto place = memory_.bytes().subspan(end_.slot * generation_bytes_ + end_.offset);
  return copy_bytes(bytes_of(header), place).data();
}

std::optional<std::span<std::byte>> Writer::append(size_t length, RecordHeader::Kind kind) {
  ensure(length <= max_record_bytes(), "a record fits a generation");
  // There is always room left for a link.
  if (end_.offset + padded(length) > max_record_bytes() && !extend()) return std::nullopt;
  std::byte* body = put({kind, static_cast<uint32_t>(length)});
  end_.offset += sizeof(RecordHeader) + padded(length);
  ++end_.records;
  return std::span(body, length);
}

bool Writer::extend() {
  reclaim();
  if (warm_.empty()) oldest_living_reader();  // Drop dead readers before growing.
  if (!has_free_slot()) return false;

  uint64_t slot = in_use_.size();  // If no slot is free, slots 0 to size() - 1 are in use.
  if (!warm_.empty()) {
    slot = warm_.back();
    warm_.pop_back();
  } else if (!discarded_.empty()) {
    slot = discarded_.back();
    discarded_.pop_back();
  }
  put({RecordHeader::Kind::link, static_cast<uint32_t>(slot)});
  in_use_.push_back(slot);
  end_ = {end_.records, end_.generation + 1, slot, 0};
  return true;
}

void Writer::reclaim() {
  uint64_t left = end_.generation;
  for (const auto& [id, control] : readers_)
    left = std::min(left, control.state().left.count.load());
  for (; oldest_generation() < left; in_use_.pop_front()) warm_.push_back(in_use_.front());
  for (; warm_.size() > spare_slots_; warm_.pop_front()) {
    memory_.discard(warm_.front() * generation_bytes_, generation_bytes_);
    discarded_.push_back(warm_.front());
  }
}

// The living reader that is furthest behind, or null. Drops the dead readers that are behind it.
const ReaderControl* Writer::oldest_living_reader() {
  const auto left = [](const auto& each) { return each.second.state().left.count.load(); };
  while (!readers_.empty()) {
    const auto oldest = std::ranges::min_element(readers_, {}, left);
    if (!can_drop(oldest->second)) return &oldest->second;
    readers_.erase(oldest);
    reclaim();
  }
  return nullptr;
}

bool Writer::arm(WakeSet& wakes) {
  const ReaderControl* control = oldest_living_reader();
  if (!control) return false;
  control->await(control->state().left, wakes);
  return !has_free_slot() && control->state().left.count.load() <= oldest_generation();
}

void Writer::trim() {
  std::erase_if(readers_, [this](const auto& each) { return can_drop(each.second); });
  reclaim();
}

void Writer::publish(ReaderId reader, uint64_t records) {
  readers_.at(reader).state().published.count.store(records);
}

void Writer::wake(ReaderId reader) {
  const ReaderControl& control = readers_.at(reader);
  control.notify(control.state().published);
}

void Writer::publish() {
  for (const auto& [id, control] : readers_)
    control.advance(control.state().published, end_.records);
}

void Writer::close() {
  publish();
  for (const auto& [id, control] : readers_) control.state().closed.store(1);
  publish();  // Again, to wake the readers.
}

}  // namespace swell::shm
