#include "engine/schedule/rules.hpp"

#include <algorithm>
#include <utility>

#include "data/scramble.hpp"

namespace swell {
namespace {

constexpr double waits_for_certain_jump = 10'000;

// The edge of that queue. With none named, the emptiest input or the fullest output.
const Wiring::Edge* edge_to_follow(const Wiring& wiring, bool upstream, const LaneControl* queue) {
  const std::vector<Wiring::Edge>& edges = upstream ? wiring.inputs : wiring.outputs;
  const auto urge = [=](const Wiring::Edge& edge) {
    return upstream ? -edge.queue->fill() : edge.queue->fill();
  };
  const auto found = queue ? std::ranges::find(edges, queue, &Wiring::Edge::queue)
                           : std::ranges::max_element(edges, {}, urge);
  return found == edges.end() ? nullptr : &*found;
}

}  // namespace

KernelId Navigator::next(KernelId tried, const Attempt& attempt) {
  using Event = Attempt::Event;
  if (attempt.event == Event::ran) return after_running(tried);
  if (attempt.event == Event::waiting) ++waits_;
  if (!rules_.queue_events || attempt.event == Event::taken) return anywhere();
  if (attempt.event == Event::waiting) return tried;
  const auto* edge = edge_to_follow(graph_[tried], attempt.event == Event::empty, attempt.queue);
  return edge && edge->other ? *edge->other : (tried + 1) % graph_.size();
}

KernelId Navigator::after_running(KernelId kernel) {
  const auto waits = static_cast<double>(std::exchange(waits_, 0));
  if (rules_.speculation) {
    const bool upstream = chance(0.5);
    if (const auto* edge = edge_to_follow(graph_[kernel], upstream, nullptr); edge && edge->other) {
      const double excess = 2 * edge->queue->fill() - 1;
      if (chance(upstream ? -excess : excess)) return *edge->other;
    }
  }
  return rules_.random && chance(waits / waits_for_certain_jump) ? anywhere() : kernel;
}

KernelId Navigator::anywhere() { return scramble(++dice_) % graph_.size(); }

bool Navigator::chance(double probability) {
  return static_cast<double>(scramble(++dice_) >> 11) * 0x1p-53 < probability;
}

}  // namespace swell
