#include "expr/aggregates/distinct.hpp"

#include <bit>
#include <tuple>

#include "data/column_builder.hpp"
#include "data/column_draft.hpp"
#include "data/items.hpp"
#include "expr/aggregates/value_sets.hpp"
#include "transport/core/bytes.hpp"

namespace swell::expr {

namespace {

// `Self` has load_value(ByteReader&), and a Note that is not empty has merge() and a count of rows.
template <class Self, class Value, class Note>
class OverValueSets : public Accumulator {
 public:
  AccumulatorPtr clone() const final {
    return std::make_unique<Self>(static_cast<const Self&>(*this));
  }
  size_t bytes() const final { return block_cost(sizeof(Self)) + sets_.bytes() + rows_.bytes(); }
  void resize(size_t groups) final {
    sets_.resize(groups);
    if (has_notes) rows_.resize(groups);
  }
  void clear(uint32_t group) final {
    sets_.clear(group);
    if (has_notes) rows_[group] = 0;
  }

  void merge(Ids groups, const Accumulator& other, Ids from) final {
    const auto& theirs = static_cast<const OverValueSets&>(other).sets_;
    for (size_t i = 0; i < groups.size(); ++i) {
      const int64_t earlier = rows_in(groups[i]);
      theirs.for_each(from[i], [&](Value value, const Note& note) {
        merge_value(groups[i], value, note, earlier);
      });
    }
  }

  Column save(Ids groups, Arena& arena) const final {
    ColumnDraft saved(Layout::text);
    for (const uint32_t group : groups) {
      ByteWriter out;
      sets_.for_each(group, [&](Value value, const Note& note) {
        if constexpr (std::is_same_v<Value, Text>) {
          out.put_text(value);
        } else {
          out.put(value);
        }
        if constexpr (has_notes) out.put(note);
      });
      saved.append(Text(reinterpret_cast<const char*>(out.bytes().data()), out.bytes().size()));
    }
    return saved.copy_to(arena);
  }

  void absorb(Ids groups, const Column& saved, Selection rows) final {
    for (size_t i = 0; i < groups.size(); ++i) {
      const int64_t earlier = rows_in(groups[i]);
      for (ByteReader in(std::as_bytes(std::span(saved.text(rows[i])))); in.remaining() > 0;) {
        const auto value = self().load_value(in);
        if constexpr (!has_notes) {
          merge_value(groups[i], value, {}, earlier);
        } else {
          merge_value(groups[i], value, in.get<Note>(), earlier);
        }
      }
    }
  }

 protected:
  int64_t rows_in(uint32_t group) const { return has_notes ? rows_[group] : 0; }

  // The group had so many `earlier` rows before the merge.
  void merge_value(uint32_t group, Value value, const Note& note,
                   [[maybe_unused]] int64_t earlier) {
    [[maybe_unused]] Note& ours = sets_.insert(group, value);
    if constexpr (has_notes) {
      ours.merge(note, earlier);
      rows_[group] += note.count;
    }
  }

  ValueSets<Value, Note> sets_;

 private:
  friend Self;
  OverValueSets() = default;

  static constexpr bool has_notes = !std::is_empty_v<Note>;

  Self& self() { return static_cast<Self&>(*this); }

  GrowingArray<int64_t> rows_;  // For each group, if there are notes.
};

struct NoNote {};

template <class Value>
class DistinctCount final : public OverValueSets<DistinctCount<Value>, Value, NoNote> {
 public:
  DataType result_type() const override { return TypeId::int64; }

  void add(const AggregateInput& input) override {
    const Column& column = input.columns[0];
    this->sets_.insert_all(input.groups, [&](size_t i) {
      const size_t row = input.rows[i];
      return column.has_value(row) ? std::optional(key_at(column, row)) : std::nullopt;
    });
  }

  Column results(Ids groups, Arena& arena) const override {
    return build_column<int64_t>(Layout::int64, groups.size(), arena, [&](size_t i) {
      return std::optional<int64_t>(this->sets_.size_of(groups[i]));
    });
  }

  static auto load_value(ByteReader& in) {
    if constexpr (std::is_same_v<Value, Text>) {
      return in.get_text();
    } else {
      return in.get<int64_t>();
    }
  }

 private:
  static Value key_at(const Column& column, size_t row) {
    if constexpr (std::is_same_v<Value, Text>) {
      if (column.layout == Layout::text) return column.text(row);
      thread_local std::string key;
      append_key(key.erase(), {}, datum_at(column, row));
      return key;
    } else if (column.layout == Layout::float64) {
      return std::bit_cast<int64_t>(column.as<double>()[row] + 0.0);
    } else {
      return column.as<int64_t>()[row];
    }
  }
};

struct Seen {
  int64_t count;
  EventTime time;  // The time of the first row with the value. `arrival` counts the rows before it.
  int64_t arrival;

  auto rank() const { return std::tuple(-count, time, arrival); }

  // The other's rows count as having come after so many `earlier` ones.
  void merge(Seen other, int64_t earlier) {
    const bool is_new = count == 0;
    other.arrival += earlier;
    other.count = count += other.count;
    if (is_new || other.rank() < rank()) *this = other;
  }
};

class Mode final : public OverValueSets<Mode, Text, Seen> {
 public:
  explicit Mode(DataType type) : type_(type) {}

  DataType result_type() const override { return type_; }

  void add(const AggregateInput& input) override {
    for (size_t i = 0; i < input.groups.size(); ++i) {
      const size_t row = input.rows[i];
      if (!input.columns[0].has_value(row)) continue;
      append_item(item_.erase(), type_, datum_at(input.columns[0], row));
      merge_value(input.groups[i], item_, {1, input.time_of(row), 0}, rows_in(input.groups[i]));
    }
  }

  Column results(Ids groups, Arena& arena) const override {
    ColumnDraft draft(type_.layout());
    std::string unescaped;
    for (const uint32_t group : groups) {
      std::optional<std::pair<Text, Seen>> best;
      sets_.for_each(group, [&](Text item, const Seen& seen) {
        if (!best || seen.rank() < best->second.rank()) best = {item, seen};
      });
      draft.append(best ? ItemReader::decode_item(best->first, type_, unescaped) : Datum());
    }
    return draft.copy_to(arena);
  }

  std::string load_value(ByteReader& in) const {
    const std::string item = in.get_text();
    return std::string(ItemReader(item).skip(type_));
  }

 private:
  DataType type_;
  std::string item_;
};

}  // namespace

AccumulatorPtr count_distinct(DataType type) {
  if (type.layout() == Layout::int64 || type.layout() == Layout::float64)
    return std::make_unique<DistinctCount<int64_t>>();
  return std::make_unique<DistinctCount<Text>>();
}

AccumulatorPtr find_mode(DataType type) { return std::make_unique<Mode>(type); }

}  // namespace swell::expr
