// What `join` and `nearby` share: two streams go into a matcher, apart from their late rows.
#pragma once

#include "engine/graph/stateful_operator.hpp"
#include "operators/match/matcher.hpp"

namespace swell {

class TimedPairing : public StatefulOperator {
 public:
  explicit TimedPairing(Matcher::Options options) : matcher_(std::move(options)) {}

  void on_batch(Port port, const Batch& batch, Output& output) override;
  EventTime watermark(EventTime now) const override {
    return std::min(now, matcher_.oldest_waiting());
  }
  size_t state_bytes() const override { return matcher_.bytes(); }
  const char* state_hint() const override {
    return "shorten `within` or the sources' time.delay, or divide its keys among several nodes";
  }

 protected:
  // Binds the matcher. Gives the columns of late rows: those of `*`, with the other side's null.
  Schema bind_matcher(std::span<const Schema> inputs, Sides& sides);

  Matcher& matcher() { return matcher_; }

 private:
  Matcher matcher_;
  std::array<expr::Projection, 2> as_late_;
  Arena arena_;
};

}  // namespace swell
