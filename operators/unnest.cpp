#include "operators/unnest.hpp"

#include <algorithm>

#include "data/items.hpp"
#include "operators/state/expansion.hpp"

namespace swell {

namespace {

class Unnest final : public Expansion {
 public:
  explicit Unnest(const UnnestSpec& spec)
      : Expansion(spec.columns, spec.first_list, spec.lists), spec_(spec) {
    for (const auto& list : std::span(spec.columns).subspan(spec.first_list, spec.lists)) {
      const DataType type = is_list(list.type()) ? list.type().item() : DataType();
      lists_.push_back({type, ColumnDraft(type.layout())});
    }
  }

 private:
  struct List {
    DataType item_type;
    ColumnDraft items;
    ItemReader rest{""};  // The items of the current row that are yet to be given.
  };

  bool has_items() const {
    return std::ranges::any_of(lists_, [](const List& list) { return !list.rest.at_end(); });
  }

  void start_row(const Batch& batch, uint32_t row) override {
    for (size_t i = spec_.first_list; List & list : lists_) {
      const Column& column = batch.columns[i++];
      list.rest = ItemReader(column.has_value(row) ? column.text(row) : Text());
    }
    index_ = 0;
    owes_a_null_ = spec_.keeps_empty && !has_items();
  }

  bool has_more() const override { return owes_a_null_ || has_items(); }

  size_t add_next() override {
    size_t bytes = 0;
    for (auto& [item_type, items, rest] : lists_) {
      const size_t before = items.bytes();
      items.append(rest.at_end() ? Datum() : rest.next(item_type));
      bytes += items.bytes() - before;
    }
    if (spec_.has_index) indexes_.append(owes_a_null_ ? Datum() : ++index_);
    owes_a_null_ = false;
    return bytes;
  }

  std::vector<ColumnDraft*> drafts() override {
    std::vector<ColumnDraft*> all;
    all.reserve(lists_.size() + 1);
    for (List& list : lists_) all.push_back(&list.items);
    if (spec_.has_index) all.push_back(&indexes_);
    return all;
  }

  UnnestSpec spec_;
  std::vector<List> lists_;
  ColumnDraft indexes_{Layout::int64};
  int64_t index_ = 0;
  bool owes_a_null_ = false;
};

}  // namespace

std::unique_ptr<Operator> make_unnest(const UnnestSpec& spec) {
  return std::make_unique<Unnest>(spec);
}

}  // namespace swell
