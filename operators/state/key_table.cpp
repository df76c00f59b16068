#include "operators/state/key_table.hpp"

#include <algorithm>
#include <array>

#include "data/keys.hpp"

namespace swell {
namespace {

constexpr auto any_key = [](uint32_t /*id*/) { return true; };
static_assert(HashIndex::none == no_row);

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

void KeyTable::find(std::span<const Column> columns, Selection rows,
                    std::vector<uint32_t>& ids) const {
  const std::span<const uint64_t> words = words_of(columns, rows);
  ids.resize(rows.count);
  // A table that has outgrown the cache.
  for (size_t i = 0; size() > (1U << 18) && i < words.size(); ++i)
    __builtin_prefetch(&index_.first_slot(words[i]));
  if (one_word_ && !columns[0].validity) {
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
  // A key of one word is never compared with its copy, so the copies can be made together.
  std::vector<uint32_t> fresh;
  for (uint32_t i = 0; i < rows.count; ++i) {
    if (ids[i] == no_row) ids[i] = look_up(columns, rows[i], words[i]);
    if (ids[i] != no_row) continue;
    ids[i] = add(words[i], one_word_ && !columns[0].has_value(rows[i]));
    one_word_ ? fresh.push_back(rows[i]) : keys_.append(columns, rows.slice(i, 1));
  }
  keys_.append(columns, Selection::of(fresh));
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
