#include "expr/aggregates/ranked_values.hpp"

#include <boost/multi_index/identity.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>

#include "expr/aggregates/fold.hpp"

namespace swell::expr {
namespace {

// Each is a sort key, the value's item, and the length of the key.
class RankedValues {
 public:
  static std::string entry_for(std::string key, DataType type, const Datum& value) {
    const auto length = static_cast<uint32_t>(key.size());
    append_item(key, type, value);
    return key.append(reinterpret_cast<const char*>(&length), sizeof length);
  }

  size_t size() const { return entries_.size(); }

  Text item_at(size_t rank) const {
    const Text entry = *entries_.nth(rank);
    uint32_t length = 0;
    entry.copy(reinterpret_cast<char*>(&length), sizeof length, entry.size() - sizeof length);
    return entry.substr(length, entry.size() - sizeof length - length);
  }

  void insert(const std::string& entry) {
    entries_.insert(entry);
    bytes_ += bytes_of(entry);
  }

  void erase(const std::string& entry) {
    const auto found = entries_.find(entry);
    if (found == entries_.end()) return;
    entries_.erase(found);
    bytes_ -= bytes_of(entry);
  }

  void merge(const RankedValues& other) {
    for (const std::string& entry : other.entries_) insert(entry);
  }

  // An empty container has a node too, which is counted as a part of each entry's.
  size_t heap_bytes() const { return bytes_ + (bytes_ > 0 ? node_bytes : 0); }

  void save(ByteWriter& out) const {
    for (const std::string& entry : entries_) out.put_text(entry);
  }

  void load(ByteReader& in) {
    while (in.remaining() > 0) insert(in.get_text());
  }

 private:
  static constexpr size_t node_bytes = 80;

  static size_t bytes_of(Text entry) {
    return node_bytes + (entry.size() > std::string().capacity() ? block_cost(entry.size()) : 0);
  }

  using ByRank = boost::multi_index::ranked_non_unique<boost::multi_index::identity<std::string>>;
  boost::multi_index_container<std::string, boost::multi_index::indexed_by<ByRank>> entries_;
  size_t bytes_ = 0;
};

class ByRanks : public AccumulatorOf<RankedValues> {
 public:
  ByRanks(std::vector<DataType> arguments, std::vector<SortKey> order)
      : arguments_(std::move(arguments)), order_(std::move(order)) {}

  void add(const AggregateInput& input) final { apply(input, &RankedValues::insert); }
  bool can_retract() const final { return true; }
  void retract(const AggregateInput& input) final { apply(input, &RankedValues::erase); }

 private:
  void apply(const AggregateInput& input, void (RankedValues::*step)(const std::string&)) {
    for (size_t i = 0; i < input.groups.size(); ++i) {
      const size_t row = input.rows[i];
      if (!have_values(input.columns.first(arguments_.size()), row)) continue;
      std::string key;
      append_sort_key(key, order_, input.columns, row);
      const std::string entry =
          RankedValues::entry_for(std::move(key), arguments_[0], datum_at(input.columns[0], row));
      change(input.groups[i], [&](RankedValues& values) { (values.*step)(entry); });
    }
  }

  std::vector<DataType> arguments_;
  std::vector<SortKey> order_;
};

}  // namespace

AccumulatorPtr of_ranked_values(std::vector<DataType> arguments, std::vector<SortKey> order,
                                DataType result, FromRanks finish) {
  auto of_values = [type = arguments[0],
                    finish = std::move(finish)](const RankedValues& values) -> Datum {
    thread_local std::string unescaped;
    if (values.size() == 0) return {};
    return finish(values.size(), [&](size_t rank) {
      return ItemReader::decode_item(ItemReader(values.item_at(rank)).skip(type), type, unescaped);
    });
  };
  return std::make_unique<Finished<ByRanks, decltype(of_values)>>(
      result, std::move(of_values), std::move(arguments), std::move(order));
}

}  // namespace swell::expr
