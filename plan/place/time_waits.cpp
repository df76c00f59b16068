#include "plan/place/time_waits.hpp"

#include <algorithm>
#include <numeric>

#include "data/event_time.hpp"

namespace swell {
namespace {

// With the steps of both.
TimeWait wait_for(Duration span, const TimeWait& one, const TimeWait& other) {
  if (one.span == Duration()) return {span, other.step};
  if (other.span == Duration()) return {span, one.step};
  const bool have_steps = one.step > Duration() && other.step > Duration();
  return {span, Duration(have_steps ? std::gcd(one.step.count(), other.step.count()) : 0)};
}

TimeWait in_turn(const TimeWait& first, const TimeWait& then) {
  return wait_for(Duration(saturated(__int128_t{first.span.count()} + then.span.count())), first,
                  then);
}

}  // namespace

std::vector<std::optional<TimeWait>> time_waits_after(const LogicalPlan& plan) {
  std::vector<std::optional<TimeWait>> after(plan.nodes.size());
  for (size_t index = plan.nodes.size(); index-- > 0;) {
    const PlanNode& node = plan.nodes[index];
    const OperatorTraits* traits = node.traits();
    std::optional<TimeWait> wait = after[index];
    if (traits && (traits->has_state || wait))
      wait = in_turn(traits->waits, wait.value_or(TimeWait()));
    if (!wait) continue;
    if (traits && traits->expires_keys)
      wait = in_turn({plan.runtime.state_ttl.value_or(Duration())}, *wait);

    // The rows of another stream, or of another copy of the source, may come at any time.
    const bool meets_others =
        traits ? node.inputs.size() > (traits->awaits_table ? 2 : 1) : node.placement.size() > 1;
    if (meets_others) wait = {TimeWait::endless};
    if (!traits) after[index] = wait;
    for (const StreamRef input : node.inputs) {
      const TimeWait others = after[input.producer].value_or(TimeWait());
      after[input.producer] = wait_for(std::max(others.span, wait->span), others, *wait);
    }
  }
  return after;
}

}  // namespace swell
