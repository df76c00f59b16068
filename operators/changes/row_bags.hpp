// Packed rows in many bags. A bag's rows lie end to end in the order in which they came, each with
// its number of copies, so that reading them all is quick. An index finds any one of them.
#pragma once

#include <deque>

#include <boost/unordered/unordered_flat_map.hpp>

#include "data/batch.hpp"
#include "data/growing_array.hpp"
#include "data/packed_rows.hpp"
#include "operators/state/fetch_ahead.hpp"

namespace swell {

class RowBags {
 public:
  // The row's bytes follow it.
  struct Entry {
    int64_t copies;  // An entry with none is dead.
    uint32_t bytes;
    uint32_t partners;  // For a join's use.

    Text row() const { return {reinterpret_cast<const char*>(this + 1), bytes}; }
    size_t length() const { return 1 + (bytes + sizeof(Entry) - 1) / sizeof(Entry); }
  };

  // Where an entry is in its bag. The first is at 0, and the next is its length() further on. A
  // place holds until tidy() or clear().
  using Place = size_t;

  // With no index, rows are only added, and equal rows have an entry each.
  explicit RowBags(bool is_indexed) : is_indexed_(is_indexed) {}

  void resize(size_t bags) { bags_.resize(bags); }
  size_t bytes() const {
    return bags_.size() * sizeof(Bag) + entry_bytes_ + flat_map_bytes(index_);
  }

  // Starts to fetch the first and the last rows of the bags into the cache.
  void prefetch(Ids bags) const {
    for (const uint32_t bag : bags) fetch_ahead(&bags_[bag]);
    for (const uint32_t bag : bags) {
      fetch_ahead(bags_[bag].entries.begin());
      fetch_ahead(bags_[bag].entries.end());
    }
  }

  Place end(uint32_t bag) const { return bags_[bag].entries.size(); }
  // Valid until the bag next changes.
  Entry& at(uint32_t bag, Place place) { return bags_[bag].entries[place]; }

  // `copies` is negative to take some away, which may leave a row with fewer than none.
  Place add(uint32_t bag, Text row, int64_t copies);
  // The same for one copy, unless that would take away a row which is not there.
  std::optional<Place> try_add(uint32_t bag, Text row, int64_t sign);
  // Drops the bag's dead entries, if they are most of it.
  void tidy(uint32_t bag);
  void clear(uint32_t bag);

 private:
  struct Bag {
    GrowingArray<Entry> entries;
    size_t dead = 0;  // The length of the dead ones.
  };

  void replace(Bag& bag, GrowingArray<Entry> entries);

  bool is_indexed_;
  std::deque<Bag> bags_;
  size_t entry_bytes_ = 0;
  // The key is a digest of the row, with its bag as the seed.
  boost::unordered_flat_map<Digest, Place> index_;
};

}  // namespace swell
