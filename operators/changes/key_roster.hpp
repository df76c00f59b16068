// Gives each key that has state a slot: a small number, which stays the same until the key is
// dropped. It also knows which keys `state_ttl` has passed.
#pragma once

#include <functional>

#include "operators/state/key_table.hpp"
#include "operators/state/state_tables.hpp"
#include "operators/state/time_queue.hpp"
#include "operators/state/unsaved.hpp"

namespace swell {

class KeyRoster {
 public:
  KeyRoster(std::span<const Layout> keys, std::optional<Duration> ttl)
      : keys_(keys), ttl_(ttl), erased_(keys) {}

  // Past the greatest slot that has been taken.
  size_t end() const { return key_of_.size(); }
  size_t bytes() const;

  // Sets `slots` to those of the rows' keys, which are their first columns. With a TTL, the rows
  // have times.
  void touch(const Batch& rows, std::vector<uint32_t>& slots);
  std::span<const Column> keys_of(Ids slots, Arena& arena) const;
  // Does nothing to a slot that is free.
  void drop(uint32_t slot);

  // Sets `slots` to some of those that no row has touched for the TTL. The caller drops them before
  // any more rows come. None expires at the end of the input.
  void take_expired(EventTime now, std::vector<uint32_t>& slots);
  uint64_t expired() const { return expired_; }

  // A map of the keys, the operator's `own` columns, and the time of each key's last row. Its rows
  // are restored by touch().
  static StateTable table(const StateColumns& keys, const StateColumns& own,
                          std::string meaning = "") {
    return keyed_table("keys", StateTable::Kind::map, keys, own + number_columns({"touched"}),
                       std::move(meaning));
  }
  // The keys so far are saved. Unless the operator `has_own` columns, keys matter only for a TTL.
  void start_saving(bool has_own);
  // The roster is saved to the first table. `add_own` adds the own columns of some slots. If that
  // is the `only` table, it may be written afresh.
  using AddOwn = std::function<void(Ids slots, Arena&, std::vector<Column>&)>;
  void save(StateWriter& out, bool is_only, const AddOwn& add_own = {});

 private:
  struct Age {
    EventTime touched = min_time;
    bool is_queued = false;
  };

  uint32_t take_slot(uint32_t key);
  void forget_dropped_keys();

  KeyTable keys_;
  GrowingArray<uint32_t> slot_of_;  // For each key; no_row once it is dropped.
  GrowingArray<uint32_t> key_of_;   // For each slot; no_row while it is free.
  GrowingArray<uint32_t> free_;

  std::optional<Duration> ttl_;
  GrowingArray<Age> ages_;  // For each slot.
  // Each slot is there once. If it has been touched since, it is put back when its time comes.
  TimeQueue deadlines_;
  uint64_t expired_ = 0;

  Unsaved unsaved_;  // The slots that have changed since the last save.
  std::vector<bool> is_saved_;
  Erasures erased_;
};

}  // namespace swell
