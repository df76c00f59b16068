#include "expr/aggregates/replay.hpp"

#include <numeric>

#include "data/column_draft.hpp"
#include "expr/aggregates/accumulator_of.hpp"
#include "expr/aggregates/records.hpp"

namespace swell::expr {
namespace {

class Replaying final : public AccumulatorOf<Records> {
 public:
  Replaying(AccumulatorPtr blank, Replay replay)
      : AccumulatorOf(Records(replay.distinct)),
        inner_(std::move(blank)),
        replay_(std::make_shared<Replay>(std::move(replay))) {}

  AccumulatorPtr clone() const override { return std::make_unique<Replaying>(*this); }
  DataType result_type() const override { return inner_->result_type(); }

  void add(const AggregateInput& input) override { apply(input, &Records::add); }
  bool can_retract() const override { return !replay_->distinct; }
  void retract(const AggregateInput& input) override { apply(input, &Records::remove); }

  Column results(Ids groups, Arena& arena) const override {
    const AccumulatorPtr inner = inner_->clone();
    inner->resize(groups.size());
    std::vector<ColumnDraft> drafts;
    for (const DataType type : replay_->columns) drafts.emplace_back(type.layout());
    std::vector<uint32_t> places;  // In `groups`, of each drafted row.
    const auto flush = [&] {
      std::vector<Column> columns;
      columns.reserve(drafts.size());
      for (const ColumnDraft& draft : drafts) columns.push_back(draft.view());
      inner->add({places, columns, Selection::all(static_cast<uint32_t>(places.size()))});
      for (ColumnDraft& draft : drafts) draft.clear();
      places.clear();
    };

    GrowingArray<Records::Record> records;
    for (uint32_t place = 0; place < groups.size(); ++place) {
      state_of(groups[place]).sort_into(records);
      for (const Records::Record& record : records) {
        ItemReader items(record.value);
        for (size_t i = 0; i < drafts.size(); ++i)
          drafts[i].append(items.next(replay_->columns[i]));
        places.push_back(place);
        if (places.size() == rows_at_once) flush();
      }
    }
    flush();
    places.resize(groups.size());
    std::iota(places.begin(), places.end(), 0);
    return inner->results(places, arena);
  }

 private:
  // So many rows stay within 4 GiB, even if each is as long as a row can be.
  static constexpr size_t rows_at_once = 255;

  void apply(const AggregateInput& input, void (Records::*step)(Records::Record)) {
    thread_local std::string key;
    thread_local std::string items;
    for (size_t i = 0; i < input.groups.size(); ++i) {
      const size_t row = input.rows[i];
      append_sort_key(key.erase(), replay_->order, input.columns, row);
      if (!replay_->distinct) append_item(key, {}, input.time_of(row));
      items.clear();
      for (size_t column = 0; const DataType type : replay_->columns) {
        const Datum value = datum_at(input.columns[column++], row);
        append_item(items, type, value);
        // Like a key of a group, JSON is distinct by its text.
        if (replay_->distinct) append_key(key, type == TypeId::json ? TypeId::string : type, value);
      }
      change(input.groups[i], [&](Records& records) { (records.*step)({key, items}); });
    }
  }

  std::shared_ptr<const Accumulator> inner_;
  std::shared_ptr<const Replay> replay_;
};

}  // namespace

AccumulatorPtr replaying(AccumulatorPtr blank, Replay replay) {
  return std::make_unique<Replaying>(std::move(blank), std::move(replay));
}

}  // namespace swell::expr
