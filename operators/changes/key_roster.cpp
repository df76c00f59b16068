#include "operators/changes/key_roster.hpp"

namespace swell {

size_t KeyRoster::bytes() const {
  return keys_.bytes() + slot_of_.bytes() + key_of_.bytes() + free_.bytes() + ages_.bytes() +
         deadlines_.bytes();
}

void KeyRoster::touch(const Batch& rows, std::vector<uint32_t>& slots) {
  forget_dropped_keys();
  keys_.insert(rows.columns, rows.rows, slots);
  slot_of_.resize(keys_.size(), no_row);
  for (uint32_t& key : slots) key = slot_of_[key] != no_row ? slot_of_[key] : take_slot(key);
  if (!ttl_) return;

  ages_.resize(end());
  for (size_t i = 0; i < slots.size(); ++i) {
    Age& age = ages_[slots[i]];
    age.touched = std::max(age.touched, times_of(rows)[rows.rows[i]]);
    if (!std::exchange(age.is_queued, true)) deadlines_.push(shifted(age.touched, *ttl_), slots[i]);
  }
}

uint32_t KeyRoster::take_slot(uint32_t key) {
  if (free_.empty()) {
    free_.push_back(static_cast<uint32_t>(end()));
    key_of_.push_back(no_row);
  }
  const uint32_t slot = free_.back();
  free_.pop_back();
  key_of_[slot] = key;
  return slot_of_[key] = slot;
}

std::span<const Column> KeyRoster::keys_of(Ids slots, Arena& arena) const {
  const auto keys = arena.allocate<uint32_t>(slots.size());
  std::ranges::transform(slots, keys.begin(), [this](uint32_t slot) { return key_of_[slot]; });
  return keys_.keys().take(keys, arena);
}

void KeyRoster::drop(uint32_t slot) {
  if (key_of_[slot] == no_row) return;
  slot_of_[std::exchange(key_of_[slot], no_row)] = no_row;
  free_.push_back(slot);
  if (ttl_) ages_[slot].touched = min_time;
}

// Only once they are most of the table, so that no key is moved often.
void KeyRoster::forget_dropped_keys() {
  if (keys_.size() <= 2 * (end() - free_.size()) + 1024) return;
  GrowingArray<uint32_t> kept;
  for (uint32_t key = 0; key < keys_.size(); ++key) {
    if (slot_of_[key] == no_row) continue;
    key_of_[slot_of_[key]] = static_cast<uint32_t>(kept.size());
    slot_of_[kept.size()] = slot_of_[key];
    kept.push_back(key);
  }
  slot_of_.resize(kept.size());
  keys_.retain(kept);
}

void KeyRoster::take_expired(EventTime now, std::vector<uint32_t>& slots) {
  slots.clear();
  while (deadlines_.next_time() < now && now != max_time && slots.size() < rows_per_piece) {
    const uint32_t slot = deadlines_.pop().id;
    Age& age = ages_[slot];
    const bool is_in_use = key_of_[slot] != no_row;
    // An aggregate with no keys gives a row before it knows any time.
    if (is_in_use && age.touched == min_time) age.touched = now;
    const EventTime deadline = shifted(age.touched, *ttl_);
    age.is_queued = is_in_use && deadline >= now;
    if (age.is_queued) {
      deadlines_.push(deadline, slot);
    } else if (is_in_use) {
      slots.push_back(slot);
    }
  }
  expired_ += slots.size();
}

}  // namespace swell
