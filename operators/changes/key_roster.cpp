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
  unsaved_.add(slots, end());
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
  unsaved_.remove(slot);
  if (slot < is_saved_.size() && is_saved_[slot]) {
    is_saved_[slot] = false;
    erased_.add(keys_.keys(), key_of_[slot]);
  }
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

void KeyRoster::start_saving(bool has_own) {
  if (!has_own && !ttl_) return;
  unsaved_.start();
  for (const uint32_t key : key_of_) is_saved_.push_back(key != no_row);
}

void KeyRoster::save(StateWriter& out, bool is_only, const AddOwn& add_own) {
  if (is_only && 2 * unsaved_.count() >= end() - free_.size()) {
    out.start_afresh();
    erased_.clear();
    unsaved_.add_all(end());
    for (const uint32_t slot : free_) unsaved_.remove(slot);
  }
  erased_.save(out, 0);
  Arena arena;
  unsaved_.take([&](Ids slots) {
    is_saved_.resize(end());
    const bool are_new =
        std::ranges::none_of(slots, [this](uint32_t slot) { return is_saved_[slot]; });
    for (const uint32_t slot : slots) is_saved_[slot] = true;
    const auto keys = keys_of(slots, arena);
    std::vector<Column> columns(keys.begin(), keys.end());
    if (add_own) add_own(slots, arena, columns);
    columns.push_back(number_column(
        slots, arena, [this](uint32_t slot) { return ttl_ ? ages_[slot].touched : min_time; }));
    out.write(0, are_new ? StateChange::add : StateChange::put, columns, all_of(slots));
    arena.clear();
  });
}

}  // namespace swell
