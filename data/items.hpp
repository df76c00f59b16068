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

#include <bit>
#include <cstring>
#include <string>

#include "data/data_type.hpp"
#include "data/datum.hpp"

namespace swell {

inline constexpr char end_tag = 0;
inline constexpr char value_tag = 1;
inline constexpr char null_tag = 2;

// `type` is needed only to tell lists and structs from text.
void append_item(std::string& out, DataType type, const Datum& value);
void append_text_item(std::string& out, Text text);

// Bytes that compare as SQL orders the value, and that start no other key. Unlike items, equal
// intervals have equal keys, and JSON numbers are ordered as numbers.
struct SortOrder {
  bool descending = false;
  bool nulls_first = false;
};
void append_key(std::string& out, DataType type, const Datum& value, SortOrder order = {});

// Each method throws Malformed if the bytes end too soon, as a peer's might.
class ItemReader {
 public:
  explicit ItemReader(Text items) : rest_(items) {}

  bool at_end() const { return rest_.empty(); }

  // The bytes of the next item, with its tag.
  Text skip(DataType type) {
    const Text start = rest_;
    if (take(1)[0] == value_tag) skip_value(type);
    return start.substr(0, start.size() - rest_.size());
  }

  // Text that had escapes lasts only until the next call.
  Datum next(DataType type) { return decode_item(skip(type), type, unescaped_); }

  // The result views `item`, or else `unescaped`.
  static Datum decode_item(Text item, DataType type, std::string& unescaped);

 private:
  [[noreturn]] static void refuse_short();

  Text take(size_t bytes) {
    if (bytes > rest_.size()) refuse_short();
    const Text taken(rest_.data(), bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }
  void skip_value(DataType type);

  Text rest_;
  std::string unescaped_;
};

size_t count_items(Text list, DataType item);

}  // namespace swell
