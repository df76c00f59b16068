#include "operators/state/key_table.hpp"

#include <algorithm>
#include <array>

#include "data/keys.hpp"

namespace swell {
namespace {

constexpr auto any_key = [](uint32_t /*id*/) { return true; };
constexpr auto no_key = [](uint32_t /*id*/) { return false; };

}  // namespace

KeyTable::KeyTable(std::span<const Layout> layouts)
    : layouts_(layouts.begin(), layouts.end()),
      one_word_(layouts.size() == 1 && width_of(layouts[0]) > 0 &&
                width_of(layouts[0]) <= sizeof(uint64_t)),
      keys_(layouts),
      index_(4, no_row) {}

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

size_t KeyTable::place_of(uint64_t word, auto is_same) const {
  constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  for (size_t place = (word ^ (word >> 29)) * golden_ratio >> shift_;;
       place = (place + 1) & (index_.size() - 1)) {
    const uint32_t id = index_[place];
    if (id == no_row || (words_[id] == word && is_same(id))) return place;
  }
}

uint32_t KeyTable::look_up(std::span<const Column> columns, uint32_t row, uint64_t word) const {
  if (one_word_) return columns[0].has_value(row) ? index_[place_of(word, any_key)] : null_number_;
  return index_[place_of(word, [&](uint32_t id) { return keys_.equals(id, columns, row); })];
}

uint32_t KeyTable::add(uint64_t word, bool null) {
  if (2 * words_.size() >= index_.size()) {
    // While it is small, filing every key again costs more than the room does.
    const int doublings = index_.size() < (1 << 14) ? 2 : 1;
    index_.assign(index_.size() << doublings, no_row);
    shift_ -= doublings;
    for (uint32_t id = 0; id < size(); ++id) {
      if (id != null_number_) index_[place_of(words_[id], no_key)] = id;
    }
  }
  (null ? null_number_ : index_[place_of(word, no_key)]) = size();
  words_.push_back(word);
  return size() - 1;
}

void KeyTable::find(std::span<const Column> columns, Selection rows,
                    std::vector<uint32_t>& ids) const {
  const std::span<const uint64_t> words = words_of(columns, rows);
  ids.resize(rows.count);
  if (one_word_ && !columns[0].validity) {
    std::ranges::transform(words, ids.begin(),
                           [this](uint64_t word) { return index_[place_of(word, any_key)]; });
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
    std::ranges::transform(keys, ids.begin(), [&](uint32_t key) {
      return index_[place_of(other.words_[key], any_key)];
    });
  } else {
    std::ranges::transform(keys, ids.begin(), [&](uint32_t key) {
      const auto is_same = [&](uint32_t id) { return keys_.equals(id, other.keys_, key); };
      return key == other.null_number_ ? null_number_
                                       : index_[place_of(other.words_[key], is_same)];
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
  KeyTable fresh(layouts_);
  std::vector<uint32_t> ids;
  fresh.insert(*this, kept, ids);
  *this = std::move(fresh);
}

}  // namespace swell
