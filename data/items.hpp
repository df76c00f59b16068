// How a list or a struct is held: as the bytes of its items, end to end, in a column of text.
//
// The bytes of two values compare as the values do. So links, state, keys, sorts and comparisons
// need no code for nested types. An item is a tag, which puts null last, and then:
//
//   a number  big-endian, with the bits arranged to rise as it does; -0.0 is held as 0.0
//   text      its bytes, with 0 and 1 written as 1 1 and 1 2, and then a 0
//   a list    its items, and then a 0
//   a struct  its items
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <string>

#include "data/data_type.hpp"
#include "data/datum.hpp"

namespace swell {

inline constexpr char end_tag = 0;
inline constexpr char value_tag = 1;
inline constexpr char null_tag = 2;
inline constexpr uint64_t top_bit = uint64_t{1} << 63;

// The item of a value of Layout::int64.
inline std::array<char, 1 + sizeof(int64_t)> word_item(int64_t value) {
  std::array<char, 1 + sizeof value> item{value_tag};
  const uint64_t swapped = __builtin_bswap64(static_cast<uint64_t>(value) ^ top_bit);
  std::memcpy(item.data() + 1, &swapped, sizeof swapped);
  return item;
}

// `type` is needed only to tell lists and structs from text.
void append_item(std::string& out, DataType type, const Datum& value);
void append_text_item(std::string& out, Text text);

// Bytes that compare as SQL orders the value, and that start no other key. Unlike items, equal
// intervals have equal keys, and JSON numbers are ordered as numbers.
struct SortOrder {
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const SortOrder&) const = default;
};
void append_key(std::string& out, DataType type, const Datum& value, SortOrder order = {});

// Each method throws Malformed if the bytes end too soon, as a peer's might.
class ItemReader {
 public:
  explicit ItemReader(Text items) : rest_(items) {}

  bool at_end() const { return rest_.empty(); }

  // The bytes of the next item, with its tag.
  [[gnu::always_inline]] Text skip(DataType type) {
    if (rest_.empty()) refuse_short();
    const Layout layout = type.layout();
    return take(rest_[0] != value_tag     ? 1
                : layout == Layout::int64 ? 1 + sizeof(int64_t)
                : layout != Layout::text  ? 1 + item_bytes(layout)
                : is_nested(type)         ? nested_bytes(rest_, type)
                                          : text_bytes(rest_));
  }

  // Text that had escapes lasts only until the next call.
  [[gnu::always_inline]] Datum next(DataType type) {
    return decode_item(skip(type), type, unescaped_);
  }

  // The result views `item`, or else `unescaped`.
  [[gnu::always_inline]] static Datum decode_item(Text item, DataType type,
                                                  std::string& unescaped) {
    if (item[0] != value_tag) return {};
    if (type.layout() == Layout::int64) return static_cast<int64_t>(word_of(item, 0) ^ top_bit);
    return decode_other(item, type, unescaped);
  }

 private:
  // An interval is its whole length, and then its months and days.
  static constexpr size_t item_bytes(Layout layout) {
    return layout == Layout::interval ? 24 : width_of(layout);
  }
  static size_t nested_bytes(Text items, DataType type);
  // Most items are short, and a call to memchr would cost more than looking at a word or two.
  static size_t text_bytes(Text items) {
    constexpr uint64_t ones = 0x0101'0101'0101'0101;
    size_t at = 0;
    for (uint64_t word = 0; at + sizeof word <= items.size(); at += sizeof word) {
      std::memcpy(&word, items.data() + at, sizeof word);
      if (const uint64_t zeros = (word - ones) & ~word & (ones << 7))
        return at + static_cast<size_t>(std::countr_zero(zeros)) / 8 + 1;
    }
    while (at < items.size() && items[at] != end_tag) ++at;
    return at + 1;
  }
  static uint64_t word_of(Text item, size_t index) {
    uint64_t word = 0;
    std::memcpy(&word, item.data() + 1 + index * sizeof word, sizeof word);
    return __builtin_bswap64(word);
  }
  static Datum decode_other(Text item, DataType type, std::string& unescaped);
  [[noreturn]] static void refuse_short();

  Text take(size_t bytes) {
    if (bytes > rest_.size()) refuse_short();
    const Text taken(rest_.begin(), rest_.begin() + bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }

  Text rest_;
  std::string unescaped_;
};

inline size_t count_items(Text list, DataType item) {
  size_t count = 0;
  for (ItemReader items(list); !items.at_end(); items.skip(item)) ++count;
  return count;
}

}  // namespace swell
