// The agents that share a thread. Each is stepped in turn, so one that is blocked holds up no
// other.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/event.hpp"
#include "engine/run/gatherer.hpp"
#include "engine/run/runner.hpp"

namespace swell {

class Stage final : private Agent {
 public:
  Stage(std::string name, const WaitOptions& wait, const Report& report);

  // An agent that throws is reported under `label`, and the stage then does no more.
  void add(Agent& agent, std::string label);

  Doorbell& bell() { return bell_; }
  Gatherer& gatherer() { return gatherer_; }
  Runner& runner() { return runner_; }

 private:
  struct Member {
    Agent* agent;
    std::string label;
  };

  bool step(Instant now) override;
  bool arm(WakeSet& wakes) override;
  template <class Call>
  void for_each_agent(Call call);

  const Report& report_;
  std::vector<Member> members_;
  Gatherer gatherer_;
  Doorbell bell_;
  Runner runner_;
};

}  // namespace swell
