#include "engine/schedule/pool.hpp"

#include <algorithm>
#include <utility>

namespace swell {
namespace {

// The rules may lead round in a circle. After so many hops, a worker tries every kernel in turn.
constexpr size_t most_hops = 8;
// Nor do they ever leave a kernel that can go on, which would starve a branch that is apart from
// it.
constexpr uint64_t steps_per_fair_turn = 8;

}  // namespace

// It has a page to itself.
class alignas(4096) Pool::Worker final : public Agent {
 public:
  Worker(Pool& pool, WorkerId id)
      : pool_(pool), id_(id), navigator_(pool.rules_, pool.graph_, id) {}

  // Runs one activation.
  bool step(Instant now) override {
    if (std::exchange(idle_, false)) pool_.idle_.fetch_sub(1);
    const size_t kernels = pool_.members_.size();
    if (kernels == 0) return false;
    ++steps_;
    if (steps_ % steps_per_fair_turn == 0 &&
        ran(activate(steps_ / steps_per_fair_turn % kernels, now)))
      return true;
    return follow_rules(now) || sweep(false, now) || sweep(true, now);
  }

  bool arm(WakeSet& wakes) override {
    if (!std::exchange(idle_, true)) pool_.idle_.fetch_add(1);
    const auto is_armed = [&wakes](const Member& member) { return member.kernel->arm(wakes); };
    return std::ranges::all_of(pool_.members_, is_armed) && !(pool_.on_idle_ && pool_.on_idle_());
  }

 private:
  static bool ran(const Attempt& attempt) { return attempt.event == Attempt::Event::ran; }

  Attempt activate(KernelId kernel, Instant now) const {
    return pool_.members_[kernel].kernel->activate(id_, now);
  }
  bool is_anothers(KernelId kernel) const {
    return pool_.members_[kernel].owner.value_or(id_) != id_;
  }

  bool follow_rules(Instant now) {
    for (size_t hop = 0; hop < std::min(pool_.members_.size(), most_hops); ++hop) {
      at_ = navigator_.next(at_, last_);
      last_ = is_anothers(at_) ? Attempt{Attempt::Event::taken} : activate(at_, now);
      if (ran(last_)) return true;
    }
    return false;
  }

  bool sweep(bool steals, Instant now) {
    for (size_t tried = 0; tried < pool_.members_.size(); ++tried) {
      const KernelId kernel = (at_ + tried) % pool_.members_.size();
      if (is_anothers(kernel) != steals || !ran(activate(kernel, now))) continue;
      at_ = kernel;
      last_ = {Attempt::Event::ran};
      return true;
    }
    return false;
  }

  Pool& pool_;
  WorkerId id_;
  Navigator navigator_;
  KernelId at_ = 0;
  Attempt last_{Attempt::Event::ran};  // There.
  uint64_t steps_ = 0;
  bool idle_ = false;
};

Pool::Pool(const Rules& rules, std::function<bool()> on_idle)
    : rules_(rules), on_idle_(std::move(on_idle)) {}

Pool::~Pool() = default;

Agent& Pool::add_worker(Doorbell& bell) {
  if (!bells_.empty()) bells_.back()->set_deputy(bell);
  bells_.push_back(&bell);
  return *workers_.emplace_back(std::make_unique<Worker>(*this, workers_.size()));
}

void Pool::add(Kernel& kernel, std::optional<WorkerId> owner) {
  wiring_of(next_id());
  members_.push_back({&kernel, owner});
}

void Pool::connect(const LaneControl& queue, std::optional<KernelId> from,
                   std::optional<KernelId> to) {
  if (from) wiring_of(*from).outputs.push_back({&queue, to});
  if (to) wiring_of(*to).inputs.push_back({&queue, from});
}

Wiring& Pool::wiring_of(KernelId kernel) {
  graph_.resize(std::max(graph_.size(), kernel + 1));
  return graph_[kernel];
}

}  // namespace swell
