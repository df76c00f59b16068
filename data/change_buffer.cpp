#include "data/change_buffer.hpp"

#include <algorithm>

namespace swell {

ChangeBuffer::ChangeBuffer(const Schema& schema)
    : layouts_(schema.visible().layouts()), hidden_(schema.hidden) {}

void ChangeBuffer::add(int64_t sign, Text row, Text more, uint64_t copies) {
  changes_.push_back({rows_.size(), row.size() + more.size(), sign, copies});
  rows_.append(row);
  rows_.append(more);
}

Batch ChangeBuffer::take(EventTime time) {
  taken_.clear();
  signs_.clear();
  // A batch ends after an insert if it can, so that no reader sees half of an update.
  for (size_t bytes = 0; !empty();) {
    const size_t slack = !signs_.empty() && signs_.back() < 0 ? 2 : 1;
    if (taken_.size() >= slack * most_rows || bytes >= slack * most_bytes) break;
    Change& change = changes_[next_];
    taken_.push_back(rows_.data() + change.start);
    signs_.push_back(change.sign);
    bytes += change.bytes;
    if (--change.copies == 0) ++next_;
  }

  const auto columns = arena_.allocate<Column>(layouts_.size() + hidden_.size());
  unpack_rows(layouts_, taken_, columns, arena_);
  for (size_t i = layouts_.size(); const HiddenColumn role : hidden_) {
    const auto values = arena_.allocate<int64_t>(signs_.size());
    if (role == HiddenColumn::sign) {
      std::ranges::copy(signs_, values.begin());
    } else {
      std::ranges::fill(values, time);
    }
    columns[i++] = {Layout::int64, values.data()};
  }
  if (empty()) clear();
  return arena_.seal(columns, Selection::all(static_cast<uint32_t>(signs_.size())));
}

void ChangeBuffer::clear() {
  rows_.resize(0);
  changes_.resize(0);
  next_ = 0;
}

}  // namespace swell
