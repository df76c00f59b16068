#include "deploy/launch/link_opener.hpp"

#include <utility>

namespace swell {
namespace {

// Setting up takes a few round trips, once, and each library signals them in its own way.
constexpr Duration poll_interval = std::chrono::microseconds(500);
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

void LinkOpener::open(const Link& link, Socket socket, Adapt adapt, bool falls_back) {
  Attempt attempt{nullptr, std::move(adapt), falls_back};
  try {
    // The other end has fallen back if it calls again.
    if (!falls_back || !openings_.contains(link)) {
      attempt.opening = transport_.open(
          std::move(socket), link.from == self_ ? LinkEnd::sender : LinkEnd::receiver, link.stream);
    }
  } catch (const ConnectionLost&) {
    if (!falls_back) return report_current_exception(link);
  } catch (const std::exception&) {
    return report_current_exception(link);
  }
  if (openings_.empty()) loop_.post([this] { poll(); });
  openings_[link] = std::move(attempt);
}

std::unique_ptr<Connection> LinkOpener::Attempt::poll() {
  std::unique_ptr<Connection> connection;
  try {
    if (opening) connection = opening->poll();
  } catch (const ConnectionLost&) {
    if (!falls_back) throw;
    opening.reset();
  }
  return adapt && (connection || !opening) ? adapt(std::move(connection)) : std::move(connection);
}

void LinkOpener::report_current_exception(const Link& link) {
  const Failure failure = Failure::from_current_exception(graph_.label_of(link));
  broken_ = link;
  if (failure.kind != Failure::Kind::lost_peer) return handlers_.failed(failure);
  loop_.after(time_to_hear_why, [this, failure] { handlers_.failed(failure); });
}

void LinkOpener::poll() {
  for (auto each = openings_.begin(); each != openings_.end();) {
    try {
      const auto& connection = connections_[each->first] = each->second.poll();
      each = connection ? openings_.erase(each) : std::next(each);
    } catch (const std::exception&) {
      return report_current_exception(each->first);
    }
  }
  if (openings_.empty()) return handlers_.idle();
  loop_.after(poll_interval, [this] { poll(); });
}

}  // namespace swell
