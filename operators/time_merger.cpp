#include "operators/time_merger.hpp"

#include <utility>

#include "engine/graph/stateful_operator.hpp"

namespace swell {
namespace {

class TimeMerger final : public StatefulOperator {
 public:
  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    timed_ = inputs[0].is_timed();
    heads_.resize(inputs.size());
    watermarks_.resize(inputs.size(), min_time);
    return {inputs[0]};
  }

  bool wants(Port port) const override { return heads_[port].size() == 0; }
  void on_batch(Port port, const Batch& batch, Output& /*output*/) override {
    heads_[port] = batch;
  }
  void on_time(Port port, EventTime time) override { watermarks_[port] = time; }
  void on_cut_short(Port port) override { limit_ = std::min(limit_, watermarks_[port]); }

  Progress advance(EventTime /*now*/, Output& output) override {
    Rank first = last_rank;
    Rank second = last_rank;
    for (Port port = 0; port < heads_.size(); ++port) {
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

  size_t state_bytes() const override { return 0; }
  const char* state_hint() const override { return ""; }

 private:
  // An input that holds nothing ranks by its watermark, after any row of that time.
  using Rank = std::pair<EventTime, Port>;
  static constexpr Rank last_rank{max_time, SIZE_MAX};

  Rank rank_of(Port port, uint32_t row) const {
    const Batch& head = heads_[port];
    return {timed_ ? times_of(head)[head.rows[row]] : 0, port};
  }

  bool timed_ = false;
  EventTime limit_ = max_time;  // From here on, some input's rows will never come.
  std::vector<Batch> heads_;
  std::vector<EventTime> watermarks_;
};

}  // namespace

std::unique_ptr<Operator> make_time_merger() { return std::make_unique<TimeMerger>(); }

}  // namespace swell
