#include "operators/nearby.hpp"

#include "data/suggestion.hpp"
#include "operators/match/timed_pairing.hpp"

namespace swell {
namespace {

class Nearby final : public TimedPairing {
 public:
  explicit Nearby(const NearbySpec& spec)
      : TimedPairing(spec.pairing, {.probed = {false, true}, .waits = {true, false}}, spec.as_late),
        reach_(*spec.pairing.reach),
        arguments_(arguments_of(spec.aggregates)),
        blank_(make_states(spec.aggregates, 0)),
        left_fields_(spec.pairing.sides[left_side].fields.size()),
        select_(spec.select) {}

  size_t state_bytes() const override { return TimedPairing::state_bytes() + states_.bytes(); }

  Progress advance(EventTime now, Output& output) override {
    if (!matcher().is_probing()) {
      matcher().take_due(left_side, now, due_);
      if (due_.empty()) {
        const EventTime oldest_left = reach_.horizon(left_side, now);
        matcher().forget_before(left_side, oldest_left);
        matcher().forget_before(right_side, reach_.horizon(right_side, oldest_left));
        return Progress::done;
      }
      states_ = States(blank_);
      states_.resize(due_.size());
      matcher().probe(left_side, due_);
    }
    matcher().next(pairs_, output);
    if (pairs_.size() > 0) accumulate(output);
    if (!matcher().is_probing()) emit_results(output);
    return Progress::more;
  }

 private:
  void accumulate(Output& output) {
    const RowStore& right = matcher().rows_of(right_side);
    const Column times = right.take(right.width() - 1, pairs_.rows[right_side], arena_);
    skip_bad_rows(matcher().gather(pairs_), output, [&](const Batch& pairs) {
      // A projection's results are numbered from 0 only if it computes something.
      uint32_t done = pairs.rows.first;
      arguments_.for_each(pairs, [&](const Batch& rows) {
        states_.add(Ids(pairs_.probes).subspan(done, rows.size()), rows,
                    times.as<EventTime>() + (done - rows.rows.first));
        done += rows.size();
      });
    });
    arena_.clear();
  }

  void emit_results(Output& output) {
    const RowStore& left = matcher().rows_of(left_side);
    std::vector<uint32_t> groups;
    number_from(0, due_.size(), groups);
    const auto columns = arena_.allocate<Column>(left_fields_ + states_.count() + 1);
    for (size_t i = 0; i < left_fields_; ++i) columns[i] = left.take(i, due_, arena_);
    for (size_t i = 0; i < states_.count(); ++i)
      columns[left_fields_ + i] = states_.results(i, groups, arena_);
    columns.back() = left.take(left.width() - 1, due_, arena_);
    select_.run_up_to_fault(
        arena_.seal(columns, Selection::all(static_cast<uint32_t>(due_.size()))), output);
  }

  Reach reach_;
  expr::Projection arguments_;
  States blank_;
  size_t left_fields_;
  expr::Projection select_;

  std::vector<uint32_t> due_;  // The left rows that are being worked on.
  States states_;              // For each of the due rows.
  Pairs pairs_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_nearby(const NearbySpec& spec) {
  return std::make_unique<Nearby>(spec);
}

}  // namespace swell
