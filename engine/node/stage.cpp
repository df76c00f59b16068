#include "engine/node/stage.hpp"

#include <utility>

namespace swell {

Stage::Stage(std::string name, const WaitOptions& wait, const Report& report)
    : report_(report),
      gatherer_(wait.mode == WaitMode::automatic ? wait.latency_budget : Duration()),
      runner_(std::move(name), *this, bell_, wait) {}

void Stage::add(Agent& agent, std::string label) { members_.push_back({&agent, std::move(label)}); }

template <class Call>
void Stage::for_each_agent(Call call) {
  for (const Member& member : members_) {
    try {
      call(*member.agent);
    } catch (const std::exception&) {
      Failure failure = Failure::from_current_exception(member.label);
      // Nothing can drain through an agent that has stopped.
      if (failure.kind == Failure::Kind::row) failure.kind = Failure::Kind::fault;
      report_(std::move(failure));
      return members_.clear();
    }
  }
}

bool Stage::step(Instant now) {
  bool progressed = false;
  gatherer_.begin_step(now);
  for_each_agent([&](Agent& agent) { progressed |= agent.step(now); });
  return gatherer_.end_step(now) || progressed;
}

bool Stage::arm(WakeSet& wakes) {
  bool armed = true;
  for_each_agent([&](Agent& agent) { armed = armed && agent.arm(wakes); });
  return armed;
}

}  // namespace swell
