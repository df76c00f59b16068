#include "operators/lookup.hpp"

#include "engine/graph/stateful_operator.hpp"
#include "operators/match/matcher.hpp"

namespace swell {
namespace {

class Lookup final : public StatefulOperator {
 public:
  explicit Lookup(const LookupSpec& spec)
      : kind_(spec.kind),
        matcher_(spec.pairing,
                 {.probed = {false, true}, .pairs_left_once = gives_left_rows_once(kind_)}),
        select_(spec.select) {}

  size_t state_bytes() const override { return matcher_.bytes(); }
  const char* state_hint() const override {
    return "make the table smaller, or `select` fewer of its columns";
  }
  void on_batch(Port port, const Batch& batch, Output& /*output*/) override {
    matcher_.add(port, batch);
  }

  Progress advance(EventTime /*now*/, Output& output) override {
    if (!matcher_.is_probing() && !probe_more()) return Progress::done;
    matcher_.next(pairs_, output);
    if (gives_unmatched(kind_, left_side)) add_unmatched();
    if (pairs_.size() > 0) select_.run_up_to_fault(matcher_.gather(pairs_), output);
    return Progress::more;
  }

 private:
  // False, with the stream's rows dropped, once all have been looked up.
  bool probe_more() {
    const RowStore& rows = matcher_.rows_of(left_side);
    if (probed_ == rows.size()) {
      if (std::exchange(probed_, 0) > 0) matcher_.forget_all(left_side);
      return false;
    }
    number_from(probed_, std::min(rows.size() - probed_, rows_per_piece), probing_);
    probing_.resize(rows.piece_of(probing_));
    probed_ += probing_.size();
    settled_ = 0;
    matcher_.probe(left_side, probing_);
    return true;
  }

  // Each unmatched row goes in its place among the pairs.
  void add_unmatched() {
    Pairs all;
    const auto settle_up_to = [&](size_t probe) {
      for (; settled_ < probe; ++settled_) {
        if (!matcher_.was_matched(left_side, probing_[settled_]))
          all.add(probing_[settled_], no_row);
      }
    };
    for (size_t i = 0; i < pairs_.size(); ++i) {
      settle_up_to(pairs_.probes[i]);
      if (gives_pairs(kind_)) all.add(pairs_.rows[left_side][i], pairs_.rows[right_side][i]);
    }
    settle_up_to(matcher_.finished());
    pairs_ = std::move(all);
  }

  JoinKind kind_;
  Matcher matcher_;
  expr::Projection select_;
  size_t probed_ = 0;
  std::vector<uint32_t> probing_;
  size_t settled_ = 0;  // The probing rows that are known to be matched, or not.
  Pairs pairs_;
};

}  // namespace

std::unique_ptr<Operator> make_lookup(const LookupSpec& spec) {
  return std::make_unique<Lookup>(spec);
}

}  // namespace swell
