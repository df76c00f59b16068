#include "operators/match/timed_pairing.hpp"

#include "data/error.hpp"

namespace swell {

void TimedPairing::on_batch(Port port, const Batch& batch, Output& output) {
  const auto [timely, late] = sift(batch, matcher_.open_from(port), arena_);
  matcher_.add(port, timely);
  as_late_[port].for_each(late, [&](Batch&& rows) { output.emit(late_port, std::move(rows)); });
}

}  // namespace swell
