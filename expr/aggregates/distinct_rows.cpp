#include "expr/aggregates/distinct_rows.hpp"

#include <deque>

#include <boost/unordered/unordered_flat_map.hpp>

#include "data/column_draft.hpp"
#include "data/growing_array.hpp"
#include "data/items.hpp"
#include "data/packed_rows.hpp"
#include "transport/core/bytes.hpp"

namespace swell::expr {
namespace {

class DistinctRows final : public Accumulator {
 public:
  DistinctRows(AccumulatorPtr inner, std::vector<DataType> types)
      : inner_(std::move(inner)), types_(std::move(types)) {}
  DistinctRows(const DistinctRows& other)
      : inner_(other.inner_->clone()),
        types_(other.types_),
        groups_(other.groups_),
        heap_bytes_(other.heap_bytes_) {}

  AccumulatorPtr clone() const override { return std::make_unique<DistinctRows>(*this); }
  DataType result_type() const override { return inner_->result_type(); }
  size_t bytes() const override {
    return inner_->bytes() + groups_.size() * sizeof(Rows) + heap_bytes_;
  }
  bool can_retract() const override { return inner_->can_retract(); }
  Column results(Ids groups, Arena& arena) const override { return inner_->results(groups, arena); }

  void resize(size_t groups) override {
    groups_.resize(groups);
    inner_->resize(groups);
  }

  void clear(uint32_t group) override {
    const Rows rows = std::exchange(groups_[group], {});
    heap_bytes_ -= flat_map_bytes(rows);
    for (const auto& [key, copies] : rows) heap_bytes_ -= text_bytes(key, copies.items);
    inner_->clear(group);
  }

  void add(const AggregateInput& input) override { inner_->add(count_all(input, 1)); }
  void retract(const AggregateInput& input) override { inner_->retract(count_all(input, -1)); }

  void merge(Ids groups, const Accumulator& other, Ids from) override {
    Arena arena;
    absorb(groups, other.save(from, arena), Selection::all(static_cast<uint32_t>(from.size())));
  }

  Column save(Ids groups, Arena& arena) const override {
    ColumnDraft saved(Layout::text);
    for (const uint32_t group : groups) {
      ByteWriter out;
      for (const auto& [key, copies] : groups_[group]) {
        out.put_text(copies.items);
        out.put(copies.count);
      }
      saved.append(Text(reinterpret_cast<const char*>(out.bytes().data()), out.bytes().size()));
    }
    return saved.copy_to(arena);
  }

  void absorb(Ids groups, const Column& saved, Selection rows) override {
    for (size_t i = 0; i < groups.size(); ++i) {
      for (ByteReader in(std::as_bytes(std::span(saved.text(rows[i])))); in.remaining() > 0;) {
        const std::string items = in.get_text();
        absorb_row(groups[i], ItemReader(items), in.get<int64_t>());
      }
    }
  }

 private:
  struct Copies {
    std::string items;  // The values of the first copy.
    int64_t count;
  };
  using Rows = boost::unordered_flat_map<std::string, Copies>;  // By sort key.

  static size_t text_bytes(Text key, Text items) {
    const auto cost = [](Text text) {
      return text.size() > std::string().capacity() ? block_cost(text.size() + 1) : 0;
    };
    return cost(key) + cost(items);
  }

  void absorb_row(uint32_t group, ItemReader items, int64_t copies) {
    std::deque<ColumnDraft> drafts;
    std::vector<Column> columns;
    for (const DataType type : types_) {
      drafts.emplace_back(type.layout()).append(items.next(type));
      columns.push_back(drafts.back().view());
    }
    inner_->add(count_all({Ids(&group, 1), columns, Selection::all(1)}, copies));
  }

  // Gives the rows that have become their group's, or have ceased to be, until the next call.
  AggregateInput count_all(const AggregateInput& input, int64_t copies) {
    changed_groups_.clear();
    changed_rows_.clear();
    for (size_t i = 0; i < input.groups.size(); ++i) {
      Rows& rows = groups_[input.groups[i]];
      heap_bytes_ -= flat_map_bytes(rows);
      if (count(rows, input.columns, input.rows[i], copies)) {
        changed_groups_.push_back(input.groups[i]);
        changed_rows_.push_back(input.rows[i]);
      }
      heap_bytes_ += flat_map_bytes(rows);
    }
    return {changed_groups_, input.columns, Selection::of(changed_rows_), input.times};
  }

  bool count(Rows& rows, std::span<const Column> columns, size_t row, int64_t copies) {
    key_.clear();
    // Like a key of a group, JSON is distinct by its text.
    for (size_t i = 0; const DataType type : types_)
      append_key(key_, type == TypeId::json ? TypeId::string : type, datum_at(columns[i++], row));
    if (const auto found = rows.find(key_); found != rows.end()) {
      found->second.count += copies;
      if (found->second.count > 0) return false;
      heap_bytes_ -= text_bytes(key_, found->second.items);
      rows.erase(found);
      return true;
    }
    if (copies < 0) return false;
    std::string items;
    for (size_t i = 0; const DataType type : types_)
      append_item(items, type, datum_at(columns[i++], row));
    heap_bytes_ += text_bytes(key_, items);
    rows.emplace(key_, Copies{std::move(items), copies});
    return true;
  }

  AccumulatorPtr inner_;
  std::vector<DataType> types_;
  std::deque<Rows> groups_;
  size_t heap_bytes_ = 0;

  std::string key_;
  std::vector<uint32_t> changed_groups_;
  std::vector<uint32_t> changed_rows_;
};

}  // namespace

AccumulatorPtr of_distinct_rows(AccumulatorPtr blank, std::vector<DataType> columns) {
  return std::make_unique<DistinctRows>(std::move(blank), std::move(columns));
}

}  // namespace swell::expr
