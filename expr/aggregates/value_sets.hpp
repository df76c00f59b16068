// A set of values for each of many groups, all in one table, so that a group with few values costs
// few bytes. Each value has a `Note`, which is plain bytes.
#pragma once

#include <array>
#include <optional>
#include <stdexcept>

#include "data/batch.hpp"
#include "data/hash_index.hpp"

namespace swell::expr {

// A `Value` is an int64_t or a Text.
template <class Value, class Note>
class ValueSets {
 public:
  size_t bytes() const {
    return sets_.bytes() + entries_.bytes() + texts_.bytes() + index_.bytes(entries_.size());
  }
  void resize(size_t groups) { sets_.resize(groups); }
  uint32_t size_of(uint32_t group) const { return sets_[group].size; }

  // The value's note, which is blank if it is new. It is valid until the next change. `value` may
  // be one that for_each() has given.
  Note& insert(uint32_t group, Value value) { return insert(group, value, hash_of(group, value)); }

  // Calls insert() for each of `groups`, unless `value_at` gives nothing for that place. A search
  // misses the cache twice, so both lines are fetched some values ahead.
  void insert_all(Ids groups, auto value_at) {
    constexpr size_t ahead = 16;
    std::array<uint64_t, 2 * ahead> hashes{};
    for (size_t i = 0; i < groups.size() + hashes.size(); ++i) {
      uint64_t& hash = hashes[i % hashes.size()];
      if (const size_t due = i - hashes.size(); due < groups.size()) {
        if (const auto value = value_at(due)) insert(groups[due], *value, hash);
      }
      if (const auto value = i < groups.size() ? value_at(i) : std::nullopt)
        index_.prefetch(hash = hash_of(groups[i], *value));
      if (const uint32_t id = index_.likely_entry(hashes[(i + ahead) % hashes.size()]); id != none)
        __builtin_prefetch(&entries_[id]);
    }
  }

  // Calls `visit` with each value and its note. It may insert into other groups.
  void for_each(uint32_t group, auto visit) const {
    for (uint32_t id = sets_[group].newest; id != none; id = entries_[id].older)
      visit(value_of(id), Note(entries_[id].note));
  }

  void clear(uint32_t group) {
    for (uint32_t id = sets_[group].newest; id != none; id = entries_[id].older)
      entries_[id].group = none;
    cleared_ += std::exchange(sets_[group], {}).size;
    if (2 * cleared_ > entries_.size() + 1024) compact();
  }

 private:
  static constexpr uint32_t none = HashIndex::none;
  static constexpr bool are_texts = std::is_same_v<Value, Text>;

  struct Set {
    uint32_t newest = none;
    uint32_t size = 0;
  };

  struct Entry {
    int64_t word;    // The value, or where its text ends.
    uint32_t group;  // `none` once that has been cleared.
    uint32_t older;  // The next entry of the group.
    [[no_unique_address]] Note note;
  };

  Note& insert(uint32_t group, Value value, uint64_t hash) {
    const uint32_t found = index_.find(
        hash, [&](uint32_t id) { return entries_[id].group == group && value_of(id) == value; });
    if (found != none) return entries_[found].note;
    if (entries_.size() == none)
      throw std::length_error("it holds more than the limit of 4 billion values");
    const auto id = static_cast<uint32_t>(entries_.size());
    entries_.push_back({store(value), group, none, {}});
    link(id);
    index_.add(id, [this](uint32_t each) { return hash_of(each); });
    return entries_.back().note;
  }

  static uint64_t hash_of(uint32_t group, Value value) {
    constexpr uint64_t odd = 0xD6E8FEB86659FD93;
    return std::hash<Value>()(value) + group * odd;
  }

  std::optional<uint64_t> hash_of(uint32_t id) const {
    const uint32_t group = entries_[id].group;
    return group == none ? std::nullopt : std::optional(hash_of(group, value_of(id)));
  }

  Value value_of(uint32_t id) const {
    if constexpr (are_texts) {
      const int64_t begin = id == 0 ? 0 : entries_[id - 1].word;
      return {texts_.data() + begin, static_cast<size_t>(entries_[id].word - begin)};
    } else {
      return entries_[id].word;
    }
  }

  int64_t store(Value value) {
    if constexpr (are_texts) {
      thread_local std::string copy;  // The value may lie in `texts_`, which may move.
      texts_.append(copy = value);
      return std::ssize(texts_);
    } else {
      return value;
    }
  }

  void link(uint32_t id) {
    Set& set = sets_[entries_[id].group];
    entries_[id].older = std::exchange(set.newest, id);
    ++set.size;
  }

  void compact() {
    uint32_t kept = 0;
    int64_t from = 0;
    int64_t to = 0;
    for (Entry entry : entries_) {
      const int64_t begin = std::exchange(from, entry.word);
      if (entry.group == none) continue;
      if constexpr (are_texts) {
        if (to != begin)
          std::copy(texts_.begin() + begin, texts_.begin() + from, texts_.begin() + to);
        entry.word = to += from - begin;
      }
      sets_[entry.group] = {};
      entries_[kept++] = entry;
    }
    entries_.resize(kept);
    texts_.resize(static_cast<size_t>(to));
    for (uint32_t id = 0; id < kept; ++id) link(id);
    index_.rebuild(kept, [this](uint32_t id) { return hash_of(id); });
    cleared_ = 0;
  }

  GrowingArray<Set> sets_;  // For each group.
  GrowingArray<Entry> entries_;
  GrowingArray<char> texts_;
  HashIndex index_;
  size_t cleared_ = 0;  // Entries.
};

}  // namespace swell::expr
