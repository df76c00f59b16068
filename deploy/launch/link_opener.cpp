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

void LinkOpener::open(const Link& link, Socket socket, Adapt adapt) {
  try {
    auto opening = transport_.open(
        std::move(socket), link.from == self_ ? LinkEnd::sender : LinkEnd::receiver, link.stream);
    if (openings_.empty()) loop_.post([this] { poll(); });
    openings_[link] = {std::move(opening), std::move(adapt)};
  } catch (const std::exception&) {
    report_current_exception(link);
  }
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
      const auto& [opening, adapt] = each->second;
      auto& connection = connections_[each->first] = opening->poll();
      if (connection && adapt) connection = adapt(std::move(connection));
      each = connection ? openings_.erase(each) : std::next(each);
    } catch (const std::exception&) {
      return report_current_exception(each->first);
    }
  }
  if (openings_.empty()) return handlers_.idle();
  loop_.after(poll_interval, [this] { poll(); });
}

}  // namespace swell
