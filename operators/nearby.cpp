#include "operators/nearby.hpp"

#include "data/suggestion.hpp"
#include "operators/match/timed_pairing.hpp"
#include "operators/window/aggregate_list.hpp"

namespace swell {
namespace {

class Nearby final : public TimedPairing {
 public:
  explicit Nearby(const NearbyOptions& options)
      : TimedPairing({options.on, options.within, {false, true}, true}),
        within_(options.within),
        list_(options.select) {}

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    Sides sides(inputs);
    sides.need_all_of(left_side);
    for (AggregateList::Lifted& each : list_.aggregates()) {
      if (each.argument) sides.qualify(*each.argument, each.origin, right_side);
    }
    blank_ = list_.make_states(list_.project_arguments(arguments_, expr::Scope(sides.both())), 0);

    const Schema& left = inputs[left_side];
    left_fields_ = left.fields.size();
    for (size_t i = 0; i < left_fields_; ++i) output_.pass(i, left.fields[i], "left");
    Schema results = sides.of(left_side);
    std::ranges::copy(list_.result_fields(blank_), std::back_inserter(results.fields));
    const expr::Scope scope(results);
    for (expr::Selected& selected : list_.items()) {
      qualify_around_aggregates(selected, sides);
      output_.add(selected, scope);
    }
    Schema late = bind_matcher(inputs, sides);
    return {output_.finish(results.fields.size(), Timing::rows, left.open), std::move(late)};
  }

  size_t state_bytes() const override { return TimedPairing::state_bytes() + states_.bytes(); }

  Progress advance(EventTime now, Output& output) override {
    if (!matcher().is_probing()) {
      matcher().take_due(now, due_);
      if (due_.empty()) {
        matcher().forget_before(left_side, shifted(now, -within_));
        matcher().forget_before(right_side, shifted(now, -2 * within_));
        return Progress::done;
      }
      states_ = States(blank_);
      states_.resize(due_.size());
      matcher().probe(left_side, due_);
    }
    matcher().next(pairs_);
    accumulate();
    if (!matcher().is_probing()) emit_results(output);
    return Progress::more;
  }

 private:
  static void qualify_around_aggregates(expr::Selected& selected, Sides& sides) {
    auto& [expression, alias] = selected.item;
    if (!alias) alias = expression->name;
    expr::for_each_column(*expression, [&](expr::Syntax& column) {
      if (AggregateList::is_result(column)) return;
      sides.qualify_column(column, selected.origin, left_side);
      if (side_named_in(column.name) == left_side) return;
      selected.origin.refuse(column.text, quote(column.name) + " is outside any aggregate",
                             "write such as last(" + std::string(column.text) + ")");
    });
  }

  void accumulate() {
    const RowStore& right = matcher().rows_of(right_side);
    const Column times = right.take(right.width() - 1, pairs_.rows[right_side], arena_);
    // A projection's results are numbered from 0 only if it computes something.
    for (uint32_t done = 0;
         const Batch& rows : expr::projected(arguments_, matcher().gather(pairs_))) {
      states_.add(Ids(pairs_.probes).subspan(done, rows.size()), rows,
                  times.as<EventTime>() + (done - rows.rows.first));
      done += rows.size();
    }
    arena_.clear();
  }

  void emit_results(Output& output) {
    const RowStore& left = matcher().rows_of(left_side);
    std::vector<uint32_t> groups;
    number_from(0, due_.size(), groups);
    const auto columns = arena_.allocate<Column>(left_fields_ + states_.count() + 1);
    for (size_t i = 0; i < left_fields_; ++i) columns[i] = left.take(i, due_, arena_);
    for (size_t i = 0; i < states_.count(); ++i)
      columns[left_fields_ + i] = states_[i].results(groups, arena_);
    columns.back() = left.take(left.width() - 1, due_, arena_);
    output_.run_up_to_fault(
        arena_.seal(columns, Selection::all(static_cast<uint32_t>(due_.size()))), output);
  }

  Duration within_;
  AggregateList list_;
  expr::Projection arguments_;
  States blank_;
  size_t left_fields_ = 0;
  expr::SelectList output_;

  std::vector<uint32_t> due_;  // The left rows that are being worked on.
  States states_;              // For each of those.
  Pairs pairs_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_nearby(const NearbyOptions& options) {
  return std::make_unique<Nearby>(options);
}

}  // namespace swell
