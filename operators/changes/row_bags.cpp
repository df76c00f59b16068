#include "operators/changes/row_bags.hpp"

namespace swell {

RowBags::Place RowBags::add(uint32_t bag, Text row, int64_t copies) {
  auto& [entries, dead] = bags_[bag];
  const Place end = entries.size();
  if (is_indexed_) {
    if (const auto [found, is_new] = index_.try_emplace(Digest(row, bag), end); !is_new) {
      const Place place = found->second;
      entries[place].copies += copies;
      if (entries[place].copies != 0) return place;
      dead += entries[place].length();
      index_.erase(found);
      return place;
    }
  }
  const Entry entry{copies, static_cast<uint32_t>(row.size()), 0};
  entry_bytes_ -= entries.bytes();
  entries.resize(end + entry.length());
  entry_bytes_ += entries.bytes();
  entries[end] = entry;
  row.copy(reinterpret_cast<char*>(entries.data() + end + 1), row.size());
  return end;
}

std::optional<RowBags::Place> RowBags::try_add(uint32_t bag, Text row, int64_t sign) {
  const Place place = add(bag, row, sign);
  if (at(bag, place).copies >= 0) return place;
  add(bag, row, 1);
  return std::nullopt;
}

void RowBags::tidy(uint32_t bag) {
  if (2 * bags_[bag].dead <= end(bag)) return;
  GrowingArray<Entry> kept;
  for (Place place = 0; place < end(bag); place += at(bag, place).length()) {
    const Entry& entry = at(bag, place);
    if (entry.copies == 0) continue;
    index_.at(Digest(entry.row(), bag)) = kept.size();
    kept.append({&entry, entry.length()});
  }
  replace(bags_[bag], std::move(kept));
}

void RowBags::clear(uint32_t bag) {
  if (bags_.size() == 1) index_ = {};
  for (Place place = 0; place < end(bag) && !index_.empty(); place += at(bag, place).length())
    index_.erase(Digest(at(bag, place).row(), bag));
  replace(bags_[bag], {});
}

void RowBags::replace(Bag& bag, GrowingArray<Entry> entries) {
  entry_bytes_ += entries.bytes() - bag.entries.bytes();
  bag = {std::move(entries)};
}

}  // namespace swell
