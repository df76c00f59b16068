#include "operators/exchange/time_merger.hpp"

#include <utility>

#include "engine/graph/stateful_operator.hpp"

namespace swell {
namespace {

class TimeMerger final : public AdvancingOperator, public InputSelector {
 public:
  TimeMerger(size_t inputs, bool timed)
      : timed_(timed), heads_(inputs), watermarks_(inputs, min_time), at_barrier_(inputs) {}

  bool wants(Port port) const override { return heads_[port].size() == 0; }
  void on_batch(Port port, const Batch& batch, Output& /*output*/) override {
    heads_[port] = batch;
  }
  void on_input_watermark(Port port, EventTime time) override { watermarks_[port] = time; }
  void on_input_end(Port port, bool whole) override {
    if (!whole) limit_ = std::min(limit_, watermarks_[port]);
    watermarks_[port] = max_time;
  }

  void on_input_barrier(Port port, bool waits) override { at_barrier_[port] = waits; }

  Progress advance(EventTime /*now*/, Output& output) override {
    Rank first = last_rank;
    Rank second = last_rank;
    for (Port port = 0; port < heads_.size(); ++port) {
      if (at_barrier_[port]) continue;
      const Rank next = wants(port) ? Rank(watermarks_[port], heads_.size()) : rank_of(port, 0);
      second = std::min(second, std::max(first, next));
      first = std::min(first, next);
    }
    const Port port = first.second;
    if (port >= heads_.size()) return Progress::done;

    Batch& head = heads_[port];
    if (first.first >= limit_) {
      head = {};
      return Progress::more;
    }
    second = std::min(second, Rank(limit_, 0));
    uint32_t rows = 1;
    while (rows < head.size() && rank_of(port, rows) < second) ++rows;
    Batch given = head.slice(0, rows);
    given.weight = head.weight * rows / head.size();
    head.weight -= given.weight;
    head = rows < head.size() ? head.slice(rows, head.size() - rows) : Batch();
    output.emit(0, std::move(given));
    return Progress::more;
  }

 private:
  // An input that holds nothing ranks by its watermark, after any row of that time.
  using Rank = std::pair<EventTime, Port>;
  static constexpr Rank last_rank{max_time, SIZE_MAX};

  Rank rank_of(Port port, uint32_t row) const {
    const Batch& head = heads_[port];
    return {timed_ ? times_of(head)[head.rows[row]] : 0, port};
  }

  bool timed_;
  EventTime limit_ = max_time;  // Some input's rows from this time on will never come.
  std::vector<Batch> heads_;
  std::vector<EventTime> watermarks_;
  std::vector<bool> at_barrier_;
};

}  // namespace

std::unique_ptr<Operator> make_time_merger(size_t inputs, bool timed) {
  return std::make_unique<TimeMerger>(inputs, timed);
}

}  // namespace swell
