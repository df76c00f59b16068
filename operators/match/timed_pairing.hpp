// What `join` and `nearby` share: two streams go into a matcher, apart from their late rows.
#pragma once

#include "engine/graph/stateful_operator.hpp"
#include "operators/match/matcher.hpp"

namespace swell {

class TimedPairing : public StatefulOperator, public Saveable {
 public:
  void on_batch(Port port, const Batch& batch, Output& output) override;
  EventTime watermark(EventTime now) const override {
    return std::min(now, matcher_.oldest_waiting());
  }
  size_t state_bytes() const override { return matcher_.bytes(); }
  const char* state_hint() const override {
    return "give it a short `within`, shorten the sources' time.delay, or divide its keys among "
           "several nodes";
  }

  std::vector<StateTable> state_tables() const override { return matcher_.state_tables(); }
  void restore(size_t table, const Batch& rows) override { matcher_.restore(table, rows); }
  void resume(const Marks& marks) override { matcher_.resume(marks); }
  void save(StateWriter& out) override { matcher_.save(out); }

 protected:
  // `as_late` turns the rows of each side into rows of the late output.
  TimedPairing(const Pairing& pairing, Matcher::Options options,
               const std::array<expr::BoundExpressions, 2>& as_late)
      : matcher_(pairing, options),
        as_late_{expr::Projection(as_late[left_side]), expr::Projection(as_late[right_side])} {}

  Matcher& matcher() { return matcher_; }

 private:
  Matcher matcher_;
  std::array<expr::Projection, 2> as_late_;
  Arena arena_;
};

}  // namespace swell
