#include "expr/aggregates/distinct.hpp"

#include <bit>
#include <tuple>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "data/items.hpp"
#include "expr/aggregates/fold.hpp"

namespace swell::expr {
namespace {

// Looks a string up by a view, with no copy.
struct TextHash : std::hash<Text> {
  using is_transparent = void;
};

struct DistinctWords {
  boost::unordered_flat_set<int64_t> words;

  void add(EventTime /*time*/, int64_t value) { words.insert(value); }
  void add(EventTime /*time*/, double value) { words.insert(std::bit_cast<int64_t>(value + 0.0)); }
  void merge(const DistinctWords& other) {
    words.reserve(other.words.size());
    words.insert(other.words.begin(), other.words.end());
  }
  std::optional<int64_t> result() const { return std::ssize(words); }

  size_t heap_bytes() const { return words.size() * 2 * sizeof(int64_t); }
  void save(ByteWriter& out) const {
    for (const int64_t word : words) out.put(word);
  }
  void load(ByteReader& in) {
    while (in.remaining() > 0) words.insert(in.get<int64_t>());
  }
};

struct DistinctTexts {
  boost::unordered_flat_set<std::string, TextHash, std::equal_to<>> texts;
  size_t text_bytes = 0;

  void insert(Text text) {
    if (texts.contains(text)) return;
    texts.emplace(text);
    text_bytes += text.size();
  }
  void add(EventTime /*time*/, const Datum& value) {
    if (const auto* text = std::get_if<Text>(&value)) return insert(*text);
    thread_local std::string key;
    append_key(key.erase(), {}, value);
    insert(key);
  }
  void merge(const DistinctTexts& other) {
    texts.reserve(other.texts.size());
    for (const std::string& text : other.texts) insert(text);
  }
  std::optional<int64_t> result() const { return std::ssize(texts); }

  size_t heap_bytes() const { return texts.size() * 2 * sizeof(std::string) + text_bytes; }
  void save(ByteWriter& out) const {
    for (const std::string& text : texts) out.put_text(text);
  }
  void load(ByteReader& in) {
    while (in.remaining() > 0) insert(in.get_text());
  }
};

struct Frequencies {
  struct Seen {
    int64_t count;
    EventTime time;  // Of the first such row, and how many rows had arrived before that.
    int64_t arrival;

    auto rank() const { return std::tuple(-count, time, arrival); }
  };

  DataType type;
  boost::unordered_flat_map<std::string, Seen, TextHash, std::equal_to<>> by_item = {};
  int64_t rows = 0;
  size_t text_bytes = 0;

  void count(Text item, Seen more) {
    const auto found = by_item.find(item);
    if (found == by_item.end()) {
      by_item.emplace(item, more);
      text_bytes += item.size();
      return;
    }
    more.count = found->second.count += more.count;
    if (more.rank() < found->second.rank()) found->second = more;
  }
  void add(EventTime time, const Datum& value) {
    thread_local std::string item;
    append_item(item.erase(), type, value);
    count(item, {1, time, rows++});
  }
  void merge(const Frequencies& other) {
    for (const auto& [item, seen] : other.by_item)
      count(item, {seen.count, seen.time, rows + seen.arrival});
    rows += other.rows;
  }
  Datum result() const {
    thread_local std::string unescaped;
    const auto best = std::ranges::min_element(
        by_item, {}, [](const auto& entry) { return entry.second.rank(); });
    return best == by_item.end() ? Datum() : ItemReader::decode_item(best->first, type, unescaped);
  }

  size_t heap_bytes() const {
    return by_item.size() * 2 * (sizeof(std::string) + sizeof(Seen)) + text_bytes;
  }
  void save(ByteWriter& out) const {
    out.put(rows);
    for (const auto& [item, seen] : by_item) {
      out.put_text(item);
      out.put(seen);
    }
  }
  void load(ByteReader& in) {
    rows = in.get<int64_t>();
    while (in.remaining() > 0) {
      const std::string item = in.get_text();
      count(ItemReader(item).skip(type), in.get<Seen>());
    }
  }
};

}  // namespace

AccumulatorPtr count_distinct(DataType type) {
  if (type.layout() == Layout::int64)
    return fold<int64_t>(DistinctWords(), TypeId::int64, own_result);
  if (type.layout() == Layout::float64)
    return fold<double>(DistinctWords(), TypeId::int64, own_result);
  return fold<Datum>(DistinctTexts(), TypeId::int64, own_result);
}

AccumulatorPtr find_mode(DataType type) { return fold<Datum>(Frequencies{type}, type, own_result); }

}  // namespace swell::expr
