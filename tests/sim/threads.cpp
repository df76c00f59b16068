#include "tests/sim/threads.hpp"

namespace swell::sim {

void Threads::add(NodeId id, Node& node) {
  for (Runner* runner : node.runners()) threads_.push_back({runner, id});
}

bool Threads::turn() {
  Instant next = timeline_.next_due();
  const size_t first = timeline_.dice.between(0, threads_.size());
  for (size_t i = 0; i < threads_.size() && next > timeline_.now(); ++i) {
    Thread& thread = threads_[(first + i) % threads_.size()];
    next = std::min(next, due(thread));
    if (next <= timeline_.now()) take_turn(thread);
  }
  if (next == never) return false;
  if (timeline_.advance_to(std::max(next, timeline_.now() + Duration(1000)))) ++changes_;
  return true;
}

Instant Threads::due(const Thread& thread) const {
  const Instant now = timeline_.now();
  if (thread.stalled || over_(thread.node)) return never;
  if (thread.must_arm || thread.wait.kind == Wait::Kind::go_on) return now;
  if (thread.runner->bell().rung()) return now;
  if (thread.wait.kind == Wait::Kind::block) {
    if (network_.is_ready(thread.runner->wakes())) return now;
    if (!thread.runner->wakes().back_off) return thread.wait.until;
  }
  // A thread that polls would find nothing new until something changes or a row falls due.
  const Instant poll = thread.wait.kind == Wait::Kind::spin ? now : thread.wait.until;
  return thread.idle_since != changes_ ? poll : std::max(poll, thread.runner->wakes().arrival);
}

void Threads::take_turn(Thread& thread) {
  if (std::exchange(thread.must_arm, false)) {
    thread.wait = thread.runner->prepare_to_wait(timeline_.now());
  } else if (thread.runner->step(timeline_.now())) {
    thread.wait = {};
    ++changes_;
  } else {
    thread.must_arm = true;
    thread.fruitless_steps = thread.idle_since == changes_ ? thread.fruitless_steps + 1 : 0;
    thread.idle_since = changes_;
    if (thread.fruitless_steps > 10) throw std::logic_error("a thread spins with nothing to do");
  }
}

void Threads::poke() {
  for (Thread& thread : threads_)
    thread = {thread.runner, thread.node, false, {}, 0, 0, thread.stalled};
}

void Threads::stall(NodeId node, const std::string& name, bool stalled) {
  for (Thread& each : threads_) {
    if (each.node == node && each.runner->stats().name == name) each.stalled = stalled;
  }
}

}  // namespace swell::sim
