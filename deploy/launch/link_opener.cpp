#include "deploy/launch/link_opener.hpp"

#include <utility>

namespace swell {
namespace {

// Setting up takes a few round trips, once, and each library signals them in its own way.
constexpr Duration shortest_interval = std::chrono::microseconds(500);
constexpr Duration longest_interval = std::chrono::milliseconds(20);
// A library may take milliseconds to make an endpoint, and heartbeats must go on meanwhile.
constexpr Duration longest_turn = std::chrono::milliseconds(50);
// A peer that hangs up while links are opening has usually failed, and its notice says why.
constexpr Duration time_to_hear_why = std::chrono::milliseconds(500);

}  // namespace

LinkOpener::LinkOpener(ControlLoop& loop, const Graph& graph, NodeId self, Transport& transport,
                       Handlers handlers)
    : loop_(loop),
      graph_(graph),
      self_(self),
      transport_(transport),
      handlers_(std::move(handlers)) {}

void LinkOpener::open(const Link& link, Socket tunnel) {
  if (attempts_.empty()) loop_.post([this] { poll(); });
  attempts_.push_back({link, std::move(tunnel)});
}

void LinkOpener::poll() {
  const Instant start = Clock::now();
  size_t started = 0;
  for (auto each = attempts_.begin(); each != attempts_.end();) {
    const bool may_start = started == 0 || Clock::now() < start + longest_turn;
    if (!each->opening && !may_start) break;
    started += each->opening ? 0 : 1;
    try {
      each = advance(*each) ? attempts_.erase(each) : std::next(each);
    } catch (const std::exception&) {
      const Failure failure = Failure::from_current_exception(graph_.label_of(each->link));
      if (failure.kind != Failure::Kind::lost_peer) return handlers_.failed(failure);
      return loop_.after(time_to_hear_why, [this, failure] { handlers_.failed(failure); });
    }
  }
  if (attempts_.empty()) return handlers_.idle();
  // Polling for a peer that is slow would only take the processor from it.
  const Duration interval = (Clock::now() - last_progress_) / 8;
  loop_.after(std::clamp(interval, shortest_interval, longest_interval), [this] { poll(); });
}

// True once the link is open.
bool LinkOpener::advance(Attempt& attempt) {
  const Link& link = attempt.link;
  if (!attempt.opening) {
    const LinkEnd end = link.from == self_ ? LinkEnd::sender : LinkEnd::receiver;
    attempt.opening = transport_.open(attempt.tunnel, end, link.stream);
    last_progress_ = Clock::now();
  }
  std::unique_ptr<Connection> connection = attempt.opening->poll();
  if (!connection) return false;
  last_progress_ = Clock::now();
  handlers_.opened(link, std::move(connection));
  return true;
}

}  // namespace swell
