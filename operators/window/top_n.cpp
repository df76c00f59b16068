#include "operators/window/top_n.hpp"

#include <map>

#include "data/keys.hpp"
#include "engine/wire/encoding.hpp"
#include "expr/aggregates/accumulator_of.hpp"

namespace swell {
namespace {

struct Ranks {
  static constexpr size_t result_shares = 1;

  uint64_t limit = 1;
  bool keeps_ties = true;
  // By sort key, each row as it would be on the wire.
  std::map<std::string, std::vector<std::string>> ranks = {};
  uint64_t rows = 0;
  size_t bytes = 0;

  // The row's string is counted twice, since a vector of ties may have as much room again.
  static size_t size_of(const std::string& row) { return 2 * sizeof(std::string) + heap_cost(row); }
  static size_t size_of_rank(const std::string& key) {
    constexpr size_t tree_node = 96;
    return tree_node + heap_cost(key);
  }

  bool admits(const std::string& key) const {
    if (rows < limit) return true;
    return keeps_ties ? key <= ranks.rbegin()->first : key < ranks.rbegin()->first;
  }

  void insert(const std::string& key, std::string row) {
    const auto [rank, is_new] = ranks.try_emplace(key);
    bytes += size_of(rank->second.emplace_back(std::move(row))) +
             (is_new ? size_of_rank(rank->first) : 0);
    const auto last = std::prev(ranks.end());
    std::vector<std::string>& tied = last->second;
    const size_t excess = keeps_ties ? tied.size() : 1;
    if (++rows - excess < limit) return;
    for (const std::string& dropped : std::span(tied).last(excess)) bytes -= size_of(dropped);
    rows -= excess;
    tied.resize(tied.size() - excess);
    if (!tied.empty()) return;
    bytes -= size_of_rank(last->first);
    ranks.erase(last);
  }

  void merge(const Ranks& other) {
    for (const auto& [key, tied] : other.ranks) {
      if (!admits(key)) return;
      for (const std::string& row : tied) insert(key, row);
    }
  }

  size_t heap_bytes() const { return bytes; }

  void save(ByteWriter& out) const {
    for (const auto& [key, tied] : ranks) {
      for (const std::string& row : tied) {
        out.put_text(key);
        out.put_text(row);
      }
    }
  }

  void load(ByteReader& in) {
    while (in.remaining() > 0) {
      const std::string key = in.get_text();
      insert(key, in.get_text());
    }
  }
};

class TopN final : public AccumulatorOf<Ranks> {
 public:
  explicit TopN(const Ranking& ranking)
      : AccumulatorOf({ranking.limit, ranking.keeps_ties}),
        ranking_(std::make_shared<Ranking>(ranking)) {}

  std::unique_ptr<Accumulator> clone() const override { return std::make_unique<TopN>(*this); }
  DataType result_type() const override { return TypeId::string; }
  Column results(Ids groups, Arena& arena) const override { return save(groups, arena); }

  void add(const AggregateInput& input) override {
    const auto& [groups, all_columns, rows, times] = input;
    const auto columns = all_columns.first(ranking_->columns);
    std::string key;
    for (uint32_t i = 0; i < groups.size(); ++i) {
      append_sort_key(key.erase(), ranking_->by, all_columns, rows[i]);
      if (!state_of(groups[i]).admits(key)) continue;
      const Selection one{nullptr, rows[i], 1};
      std::string row(encoded_size(columns, one), 0);
      encode_batch(columns, one, reinterpret_cast<std::byte*>(row.data()));
      change(groups[i], [&](Ranks& kept) { kept.insert(key, std::move(row)); });
    }
  }

 private:
  std::shared_ptr<const Ranking> ranking_;
};

}  // namespace

std::unique_ptr<Accumulator> make_top_n(const Ranking& ranking) {
  return std::make_unique<TopN>(ranking);
}

Batch TopNReader::next(std::span<const Layout> layouts, Arena& arena) {
  const Bytes key = in_.take(in_.get<uint32_t>());
  if (++row_number_ == 1 || !std::ranges::equal(key, key_)) rank_ = row_number_;
  key_ = key;
  const Bytes row = in_.take(in_.get<uint32_t>());
  const auto aligned = arena.allocate<std::byte>(row.size());
  copy_bytes(row, aligned);
  ByteReader in(aligned);
  return decode_batch(layouts, in, arena);
}

}  // namespace swell
