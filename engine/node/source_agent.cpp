#include "engine/node/source_agent.hpp"

#include "engine/data/error.hpp"

namespace swell {
namespace {

// Lanes bound a step too, but a stream that nobody reads has none.
constexpr int max_pulls_per_step = 1024;

}  // namespace

bool SourceAgent::step(Instant now) {
  bool progressed = false;
  if (!opened_) {
    out_.emit(source_.open());
    part_.report_bound();
    progressed = opened_ = true;
  }
  // What has been pulled must be published before a pull that may wait.
  const int pulls = !source_.blocks() ? max_pulls_per_step : progressed ? 0 : 1;
  paused_until_.reset();
  for (int i = 0; i < pulls && !paused_until_ && may_pull() && out_.has_room(); ++i) {
    Pulled pulled = pull(now);
    if (auto* batch = std::get_if<Batch>(&pulled)) {
      if (part_.rows_out.get() == 0) part_.first_row.store(now);
      part_.rows_out.add(batch->size());
      out_.emit(std::move(*batch));
    } else if (const auto* reason = std::get_if<EndReason>(&pulled)) {
      out_.emit(*reason);
      ended_ = true;
      part_.report_ended();
    } else {
      paused_until_ = std::get<Instant>(pulled);
    }
    progressed |= !paused_until_;
  }
  progressed |= out_.publish();
  return progressed;
}

Pulled SourceAgent::pull(Instant now) {
  try {
    return source_.pull(now);
  } catch (const RowError&) {
    part_.bad_rows.add();
    part_.report_current_exception();
    return EndReason::failed;
  }
}

bool SourceAgent::arm(WakeSet& wakes) {
  const Armed armed = out_.arm(wakes);
  if (armed != Armed::open) return armed == Armed::waiting;
  if (paused_until_) wakes.expect_arrival(*paused_until_);
  return paused_until_ || !may_pull();
}

}  // namespace swell
