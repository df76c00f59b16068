#include "engine/agents/source_agent.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "data/error.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// Lanes bound a step too, but a stream that nobody reads has none.
constexpr int max_pulls_per_step = 1024;

}  // namespace

bool SourceAgent::step(Instant now) {
  bool progressed = true;
  if (!std::exchange(opened_, true)) {
    open();  // And publish before the first pull, which may wait.
  } else {
    progressed = !(inlet_.is_shut() && pending_ && now < pending_->deadline) && read(now);
    if (const auto held = inlet_.news()) {
      for (StreamOutlet* output : outputs_) output->emit(Held{*held});
      progressed = true;
    }
  }
  for (StreamOutlet* output : outputs_) progressed |= output->publish();
  return progressed;
}

void SourceAgent::open() {
  outputs_[0]->emit(source_.open());
  const std::vector<Schema> side_outputs = source_.side_outputs();
  for (size_t i = 0; i < side_outputs.size(); ++i) outputs_.at(i + 1)->emit(side_outputs[i]);
  part_.report_bound();
}

bool SourceAgent::read(Instant now) {
  const double before = source_.intake();
  const int pulls = source_.blocks() ? 1 : max_pulls_per_step;
  bool progressed = false;
  pending_.reset();
  for (int i = 0; i < pulls && !pending_ && may_pull() && have_room(outputs_); ++i) {
    Pulled pulled = pull(now);
    if (auto* batch = std::get_if<Batch>(&pulled)) {
      if (part_.rows_out.get() == 0) part_.first_row.store(now);
      part_.rows_out.add(batch->size());
      outputs_[0]->emit(std::move(*batch));
    } else if (auto* side_output = std::get_if<SideOutput>(&pulled)) {
      on_side_output(side_output->index + 1, std::move(side_output->batch));
    } else if (const auto* watermark = std::get_if<Watermark>(&pulled)) {
      outputs_[0]->emit(*watermark);
    } else if (const auto* reason = std::get_if<EndReason>(&pulled)) {
      // Windows close when a live query is stopped, but not if a bad row elsewhere has stopped it.
      const bool failed = *reason == EndReason::stopped && part_.stopped_by_failure.load();
      for (StreamOutlet* output : outputs_) output->emit(failed ? EndReason::failed : *reason);
      if (part_.late_rows.get() > 1)
        warn_of_late_rows(fmt::format("{} rows in all were late, and are", part_.late_rows.get()));
      ended_ = true;
      inlet_.close();
      part_.report_ended();
    } else {
      pending_ = std::get<Pending>(pulled);
    }
    progressed |= !pending_;
  }
  inlet_.took(source_.intake() - before, pending_.has_value());
  return progressed;
}

void SourceAgent::on_side_output(Port port, Batch batch) {
  if (port == part_.late_output) {
    if (part_.late_rows.get() == 0) warn_of_late_rows("a row is late, and is");
    part_.late_rows.add(batch.size());
  }
  outputs_[port]->emit(std::move(batch));
}

void SourceAgent::warn_of_late_rows(const std::string& start) const {
  if (outputs_[*part_.late_output]->has_consumer()) return;
  log_warning("{}: {} left out; {}, and late rows can be read from the stream {}.late", part_.label,
              start, source_.cure_for_lateness(), part_.name);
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
  const Armed armed = arm_all(outputs_, wakes);
  if (armed != Armed::open) return armed == Armed::waiting;
  if (!pending_) return !may_pull();
  wakes.expect_arrival(inlet_.is_shut() ? std::min(inlet_.reopening(), pending_->deadline)
                                        : pending_->until);
  if (!inlet_.is_shut() && pending_->descriptor >= 0) wakes.watch(pending_->descriptor, POLLIN);
  return true;
}

}  // namespace swell
