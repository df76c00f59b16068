#include "expr/run/condition.hpp"

#include <algorithm>
#include <utility>

namespace swell::expr {

std::span<uint8_t> Condition::test(std::span<const Column> columns, Selection rows) {
  mask_.resize(rows.count);
  work_.in_chunks(rows.count, evaluator_->size(), [&](uint32_t from, uint32_t count) {
    const Vector truth = evaluator_->evaluate({columns, rows.slice(from, count), work_});
    std::ranges::copy(where_equal(truth, true, count, work_), &mask_[from]);
  });
  return mask_;
}

Batch narrow(const Batch& batch, Mask mask, const Batch& owner, Arena& arena) {
  const uint32_t count = count_set(mask);
  if (count == batch.size()) return batch;
  if (count == 0) return {};
  const auto list = arena.allocate<uint32_t>(count + list_slack);
  list_set(mask, batch.rows, list.data());
  arena.keep(owner);
  return arena.seal(batch.columns, Selection::of(list.first(count)));
}

}  // namespace swell::expr
