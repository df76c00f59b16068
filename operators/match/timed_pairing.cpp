#include "operators/match/timed_pairing.hpp"

#include "data/error.hpp"
#include "data/limits.hpp"

namespace swell {

Schema TimedPairing::bind_matcher(std::span<const Schema> inputs, Sides& sides) {
  if (sides.both().fields.size() > max_columns)
    throw QueryError("", "the two sides have more than the limit of " +
                             std::to_string(max_columns) + " columns; drop some in a map");
  matcher_.bind(inputs, sides);
  for (const Port side : {left_side, right_side}) {
    for (size_t i = 0; i < inputs[side].fields.size(); ++i) {
      as_late_[side].pass(i);
      as_late_[1 - side].compute(expr::make_null(inputs[side].fields[i].type));
    }
  }
  return {sides.starred(), sides.both().open};
}

void TimedPairing::on_batch(Port port, const Batch& batch, Output& output) {
  const auto [timely, late] = sift(batch, matcher_.open_from(port), arena_);
  std::vector<Batch> side_output = expr::projected(as_late_[port], late);
  matcher_.add(port, timely);
  for (Batch& rows : side_output) output.emit(late_port, std::move(rows));
}

}  // namespace swell
