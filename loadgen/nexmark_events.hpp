// What each Nexmark event holds. Of every 50, the first is a person, the next 3 are auctions and
// the rest are bids.
#pragma once

#include <string>
#include <vector>

#include "data/arena.hpp"
#include "loadgen/nexmark.hpp"

namespace swell {

class NexmarkEvents {
 public:
  NexmarkEvents(NexmarkOptions::Stream stream, uint64_t seed);

  Schema schema() const;
  // The number of this stream's first event from `event` on.
  uint64_t next_from(uint64_t event) const;

  void add(uint64_t event);
  uint32_t rows() const { return rows_; }
  Batch finish();

 private:
  struct Draft {
    DataType type;
    std::vector<int64_t> numbers = {};
    std::vector<uint32_t> offsets = {0};
    std::string text = {};
  };

  void add_person(uint64_t event);
  void add_auction(uint64_t event);
  void add_bid(uint64_t event);

  // Each fills the next column of the row.
  void put(uint64_t number) { drafts_[column_++].numbers.push_back(static_cast<int64_t>(number)); }
  void put(std::initializer_list<std::string_view> pieces);

  // The event's next random numbers.
  uint64_t below(uint64_t bound);
  uint64_t price();
  uint64_t person(uint64_t event);
  std::string_view letters(size_t about);

  NexmarkOptions::Stream stream_;
  uint64_t seed_;
  uint64_t dice_ = 0;
  std::string alphabet_soup_;
  std::vector<Draft> drafts_;
  size_t column_ = 0;
  uint32_t rows_ = 0;
  Arena arena_;
};

}  // namespace swell
