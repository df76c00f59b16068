#include "operators/join.hpp"

#include "operators/match/timed_pairing.hpp"

namespace swell {
namespace {

class Join final : public TimedPairing {
 public:
  explicit Join(const JoinSpec& spec)
      : TimedPairing(spec.pairing, {{true, true}, spec.keeps_unmatched_left}, spec.as_late),
        within_(*spec.pairing.within),
        select_(spec.select) {}

  Progress advance(EventTime now, Output& output) override {
    if (!matcher().is_probing()) probe_new_rows();
    if (matcher().is_probing()) {
      matcher().next(pairs_, output);
    } else if (!take_unmatched(now)) {
      for (const Port side : {left_side, right_side}) {
        matcher().forget_before(side, shifted(now, -within_));
        probed_[side] = matcher().rows_of(side).size();
      }
      return Progress::done;
    }
    if (pairs_.size() > 0) select_.run_up_to_fault(matcher().gather(pairs_), output);
    return Progress::more;
  }

 private:
  // Only one side has new rows at a time, so each pair is found once.
  void probe_new_rows() {
    for (const Port side : {left_side, right_side}) {
      const RowStore& rows = matcher().rows_of(side);
      if (probed_[side] == rows.size()) continue;
      number_from(probed_[side], std::min(rows.size() - probed_[side], rows_per_piece), ids_);
      ids_.resize(rows.piece_of(ids_));
      probed_[side] += ids_.size();
      return matcher().probe(side, ids_);
    }
  }

  // False if no left row is due.
  bool take_unmatched(EventTime now) {
    matcher().take_due(now, ids_);
    pairs_.clear();
    for (const uint32_t row : ids_) {
      if (!matcher().was_matched(row)) pairs_.add(row, no_row, 0);
    }
    return !ids_.empty();
  }

  Duration within_;
  expr::Projection select_;
  std::array<size_t, 2> probed_{};  // So many of each side's rows have looked for partners.
  Pairs pairs_;
  std::vector<uint32_t> ids_;
};

}  // namespace

std::unique_ptr<Operator> make_join(const JoinSpec& spec) { return std::make_unique<Join>(spec); }

}  // namespace swell
