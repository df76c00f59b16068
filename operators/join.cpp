#include "operators/join.hpp"

#include "operators/match/timed_pairing.hpp"

namespace swell {
namespace {

Matcher::Options options_for(const JoinSpec& spec) {
  // A semi join's row keeps its own time, so the watermark waits for it too.
  return {.probed = {spec.pairing.reach.has_value(), true},
          .waits = {gives_unmatched(spec.kind, left_side) || spec.kind == JoinKind::semi,
                    gives_unmatched(spec.kind, right_side)},
          .pairs_left_once = gives_left_rows_once(spec.kind)};
}

class Join final : public TimedPairing {
 public:
  explicit Join(const JoinSpec& spec)
      : TimedPairing(spec.pairing, options_for(spec), spec.as_late),
        kind_(spec.kind),
        reach_(spec.pairing.reach),
        select_(spec.select) {}

  Progress advance(EventTime now, Output& output) override {
    if (!reach_ && now != max_time) return Progress::done;
    if (!matcher().is_probing()) probe_new_rows();
    if (matcher().is_probing()) {
      matcher().next(pairs_, output);
      if (kind_ == JoinKind::anti) pairs_.clear();
      if (kind_ == JoinKind::semi) std::ranges::fill(pairs_.rows[right_side], no_row);
    } else if (!take_unmatched(left_side, now) && !take_unmatched(right_side, now)) {
      if (reach_) forget(now);
      return Progress::done;
    }
    if (pairs_.size() > 0) select_.run_up_to_fault(matcher().gather(pairs_), output);
    return Progress::more;
  }

  void resume(const Marks& marks) override {
    TimedPairing::resume(marks);
    for (const Port side : {left_side, right_side})
      probed_[side] = reach_ ? matcher().rows_of(side).size() : 0;
  }

 private:
  // Only one side has new rows at a time, so each pair is found once. With no reach, both sides are
  // whole, and only the left one probes.
  void probe_new_rows() {
    for (const Port side : {left_side, right_side}) {
      const RowStore& rows = matcher().rows_of(side);
      if (probed_[side] == rows.size() || (!reach_ && side == right_side)) continue;
      number_from(probed_[side], std::min(rows.size() - probed_[side], rows_per_piece), ids_);
      ids_.resize(rows.piece_of(ids_));
      probed_[side] += ids_.size();
      return matcher().probe(side, ids_);
    }
  }

  // False if no row of the side is due.
  bool take_unmatched(Port side, EventTime now) {
    matcher().take_due(side, now, ids_);
    pairs_.clear();
    for (const uint32_t row : ids_) {
      if (matcher().was_matched(side, row) || !gives_unmatched(kind_, side)) continue;
      side == left_side ? pairs_.add(row, no_row) : pairs_.add(no_row, row);
    }
    return !ids_.empty();
  }

  void forget(EventTime now) {
    for (const Port side : {left_side, right_side}) {
      matcher().forget_before(side, reach_->horizon(side, now));
      probed_[side] = matcher().rows_of(side).size();
    }
  }

  JoinKind kind_;
  std::optional<Reach> reach_;
  expr::Projection select_;
  std::array<size_t, 2> probed_{};  // So many of each side's rows have looked for partners.
  Pairs pairs_;
  std::vector<uint32_t> ids_;
};

}  // namespace

std::unique_ptr<Operator> make_join(const JoinSpec& spec) { return std::make_unique<Join>(spec); }

}  // namespace swell
