#include "operators/state/key_table.hpp"

#include <algorithm>
#include <array>

#include "data/keys.hpp"
#include "operators/state/fetch_ahead.hpp"

namespace swell {
namespace {

constexpr auto any_key = [](uint32_t /*id*/) { return true; };
static_assert(HashIndex::none == no_row);

constexpr uint32_t most_cached_keys = 1U << 15;
constexpr uint32_t rows_fetched_together = 256;

}  // namespace

KeyTable::KeyTable(std::span<const Layout> layouts)
    : layouts_(layouts.begin(), layouts.end()),
      one_word_(layouts.size() == 1 && width_of(layouts[0]) > 0 &&
                width_of(layouts[0]) <= sizeof(uint64_t)),
      keys_(layouts) {}

std::span<const uint64_t> KeyTable::words_of(std::span<const Column> columns,
                                             Selection rows) const {
  const bool as_stored = one_word_ && layouts_[0] != Layout::byte && layouts_[0] != Layout::float64;
  if (as_stored && !rows.list) return {columns[0].as<uint64_t>() + rows.first, rows.count};
  thread_local std::vector<uint64_t> words;  // Shared, since there may be a great many tables.
  if (as_stored) {
    words.resize(rows.count);
    for (size_t i = 0; i < rows.count; ++i) words[i] = columns[0].as<uint64_t>()[rows.list[i]];
  } else if (one_word_) {
    words.resize(rows.count);
    for (size_t i = 0; i < rows.count; ++i) words[i] = key_word(columns[0], rows[i]);
  } else {
    hash_rows(columns.first(layouts_.size()), rows, words);
  }
  return words;
}

uint32_t KeyTable::with_word(uint64_t word, auto is_same) const {
  return index_.find(word, [&](uint32_t id) { return words_[id] == word && is_same(id); });
}

uint32_t KeyTable::look_up(std::span<const Column> columns, uint32_t row, uint64_t word) const {
  if (one_word_) return columns[0].has_value(row) ? with_word(word, any_key) : null_number_;
  return with_word(word, [&](uint32_t id) { return keys_.equals(id, columns, row); });
}

uint32_t KeyTable::add(uint64_t word, bool null) {
  if (null) null_number_ = size();
  words_.push_back(word);
  index_.add(size() - 1, [this](uint32_t id) { return indexed_word(id); });
  return size() - 1;
}

// A search misses the cache at its slot, at its key and at the key's text. Each loop takes one of
// those steps for all the rows, so that their misses overlap.
void KeyTable::find_far(std::span<const Column> columns, Selection rows, const uint64_t* words,
                        uint32_t* ids) const {
  for (uint32_t i = 0; i < rows.count; ++i) index_.prefetch(words[i]);
  for (uint32_t i = 0; i < rows.count; ++i) {
    ids[i] = index_.likely_entry(words[i]);
    if (one_word_ && ids[i] != no_row) fetch_ahead(&words_[ids[i]]);
  }
  if (!one_word_) keys_.prefetch({ids, rows.count});
  const bool may_be_null = one_word_ && (columns[0].validity || columns[0].layout == Layout::none);
  for (uint32_t i = 0; i < rows.count; ++i) {
    const uint32_t id = ids[i];
    const bool is_right =
        id == no_row || (one_word_ ? words_[id] == words[i] : keys_.equals(id, columns, rows[i]));
    if (!is_right || may_be_null) ids[i] = look_up(columns, rows[i], words[i]);
  }
}

void KeyTable::find(std::span<const Column> columns, Selection rows,
                    std::vector<uint32_t>& ids) const {
  const std::span<const uint64_t> words = words_of(columns, rows);
  ids.resize(rows.count);
  if (size() > most_cached_keys) {
    for (uint32_t from = 0; from < rows.count; from += rows_fetched_together) {
      const uint32_t count = std::min(rows_fetched_together, rows.count - from);
      find_far(columns, rows.slice(from, count), &words[from], &ids[from]);
    }
  } else if (one_word_ && !columns[0].validity) {
    std::ranges::transform(words, ids.begin(),
                           [this](uint64_t word) { return with_word(word, any_key); });
  } else {
    for (uint32_t i = 0; i < rows.count; ++i) ids[i] = look_up(columns, rows[i], words[i]);
  }
}

// Most keys are there already, and a loop that only reads is the faster.
void KeyTable::insert(std::span<const Column> columns, Selection rows, std::vector<uint32_t>& ids) {
  if (layouts_.empty() && size() == 1) return ids.assign(rows.count, 0);
  find(columns, rows, ids);
  if (std::ranges::count(ids, no_row) == 0) return;
  const std::span<const uint64_t> words = words_of(columns, rows);
  // The new keys are copied together, unless a later row must be compared with one of them.
  std::vector<uint32_t> fresh;
  const auto copy_fresh = [&] {
    keys_.append(columns, Selection::of(fresh));
    fresh.clear();
  };
  for (uint32_t i = 0; i < rows.count; ++i) {
    if (ids[i] != no_row) continue;
    ids[i] =
        one_word_ ? look_up(columns, rows[i], words[i]) : with_word(words[i], [&](uint32_t id) {
          if (id >= keys_.size()) copy_fresh();
          return keys_.equals(id, columns, rows[i]);
        });
    if (ids[i] != no_row) continue;
    ids[i] = add(words[i], one_word_ && !columns[0].has_value(rows[i]));
    fresh.push_back(rows[i]);
  }
  copy_fresh();
}

void KeyTable::insert(const KeyTable& other, Ids keys, std::vector<uint32_t>& ids) {
  ids.resize(keys.size());
  if (one_word_ && other.null_number_ == no_row) {
    std::ranges::transform(keys, ids.begin(),
                           [&](uint32_t key) { return with_word(other.words_[key], any_key); });
  } else {
    std::ranges::transform(keys, ids.begin(), [&](uint32_t key) {
      const auto is_same = [&](uint32_t id) { return keys_.equals(id, other.keys_, key); };
      return key == other.null_number_ ? null_number_ : with_word(other.words_[key], is_same);
    });
  }
  if (std::ranges::count(ids, no_row) == 0) return;
  std::vector<uint32_t> fresh;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (ids[i] != no_row) continue;
    ids[i] = add(other.words_[keys[i]], keys[i] == other.null_number_);
    fresh.push_back(keys[i]);
  }
  keys_.append(other.keys_, fresh);
}

void KeyTable::retain(Ids kept) {
  const auto null = std::ranges::lower_bound(kept, null_number_);
  null_number_ = null != kept.end() && *null == null_number_
                     ? static_cast<uint32_t>(null - kept.begin())
                     : no_row;
  for (size_t i = 0; i < kept.size(); ++i) words_[i] = words_[kept[i]];
  words_.resize(kept.size());
  keys_.retain(kept);
  index_.rebuild(size(), [this](uint32_t id) { return indexed_word(id); });
}

}  // namespace swell
