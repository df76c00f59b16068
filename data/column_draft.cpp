#include "data/column_draft.hpp"

#include <algorithm>
#include <stdexcept>

#include "data/match.hpp"

namespace swell {

void ColumnDraft::append(const Datum& value) {
  if (rows_ % 8 == 0) validity_.push_back(0);
  validity_.back() |= static_cast<uint8_t>(unsigned{!is_null(value)} << (rows_++ % 8));
  match(
      value,
      [this](std::monostate) {
        has_null_ = true;
        values_.append(width_of(layout_), 0);
      },
      [this](Text text) { values_ += text; },
      [this](auto fixed) { values_.append(reinterpret_cast<const char*>(&fixed), sizeof fixed); });
  if (layout_ != Layout::text) return;
  if (values_.size() > UINT32_MAX) throw std::length_error("a batch has more than 4 GiB of text");
  offsets_.push_back(static_cast<uint32_t>(values_.size()));
}

void ColumnDraft::clear() {
  rows_ = 0;
  has_null_ = false;
  values_.clear();
  validity_.clear();
  offsets_.resize(1);
}

Column ColumnDraft::view() const {
  if (layout_ == Layout::none) return {};
  return {layout_, values_.data(), has_null_ ? validity_.data() : nullptr,
          layout_ == Layout::text ? offsets_.data() : nullptr};
}

Column ColumnDraft::copy_to(Arena& arena) const {
  const auto copy = [&]<class Values>(const Values& values) {
    auto* to = arena.allocate<typename Values::value_type>(values.size()).data();
    std::copy_n(values.data(), values.size(), to);
    return to;
  };
  Column column = view();
  if (column.values) column.values = copy(values_);
  if (column.validity) column.validity = copy(validity_);
  if (column.offsets) column.offsets = copy(offsets_);
  return column;
}

}  // namespace swell
