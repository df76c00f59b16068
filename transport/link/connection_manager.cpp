#include "transport/link/connection_manager.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "transport/core/log.hpp"
#include "transport/link/handshake_steps.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;
using Result = HandshakeEnd::Result;

constexpr Duration longest_retry = 250ms;

// Running out later would look like a peer that does not answer.
void check_descriptor_limit(size_t channels) {
  if (channels + spare_descriptors <= descriptor_limit()) return;
  throw std::runtime_error(fmt::format(
      "a node needs {} open files for its connections, and may have {}; raise `ulimit -n`",
      channels + spare_descriptors, descriptor_limit()));
}

}  // namespace

class ConnectionManager::Impl {
 public:
  Impl(EventLoop& loop, std::unique_ptr<SocketProvider> sockets, Membership membership,
       const std::vector<ConnectionId>& channels, Handlers handlers)
      : loop_(loop),
        sockets_(std::move(sockets)),
        us_(std::move(membership)),
        credentials_{us_.secret, us_.tls},
        handlers_(std::move(handlers)),
        channels_(channels.begin(), channels.end()),
        max_callers_(channels.size() + std::min<size_t>(512, descriptor_limit() / 8)) {
    check_descriptor_limit(channels.size());
    sockets_->answer([this](Socket socket) { answer(std::move(socket)); });
    for (const ConnectionId& channel : channels) {
      missing_[channel] = channel.from == us_.self ? "it does not answer" : "it has not called";
      if (channel.from == us_.self) dial(channel);
    }
  }

  bool complete() const { return missing_.empty(); }

  std::string describe_missing() const {
    const auto& [channel, trouble] = *missing_.begin();
    return fmt::format("{} ({})", describe(other_end(channel)), trouble);
  }

  void mend(const ConnectionId& channel) {
    if (!calls_.contains(channel)) dial(channel);
  }

 private:
  // The tries for one channel.
  struct Call {
    Cancellable step;
    Duration delay = 5ms;
    Instant refused_since = never;
  };

  uint32_t other_end(const ConnectionId& channel) const {
    return channel.from == us_.self ? channel.to : channel.from;
  }

  std::string describe(uint32_t node) const {
    return fmt::format("node '{}' at {}", us_.nodes[node].name, us_.nodes[node].address.text());
  }

  void dial(const ConnectionId& channel) {
    // The kernel's own tries come further and further apart, and a break must be mended in time.
    const Duration patience =
        missing_.contains(channel) ? 3s : std::clamp<Duration>(us_.peer_timeout / 10, 250ms, 3s);
    calls_[channel].step = sockets_->dial(
        us_.nodes[other_end(channel)].address, patience,
        [this, channel](Dialled dialled) { on_dialled(channel, std::move(dialled)); });
  }

  void on_dialled(const ConnectionId& channel, Dialled dialled) {
    Call& call = calls_.at(channel);
    const bool mending = !missing_.contains(channel);
    call.refused_since = dialled.refused ? std::min(call.refused_since, loop_.now()) : never;
    // Not at the first, since a firewall that is being reloaded refuses too.
    if (mending && dialled.refused &&
        loop_.now() - call.refused_since >= std::min<Duration>(1s, us_.peer_timeout / 2)) {
      return give_up(channel, "nothing listens at its address any more");
    }
    if (!dialled.socket) return try_again(channel, dialled.trouble);
    call.step = start_handshake(
        loop_, std::move(dialled.socket), credentials_,
        {{}, channel, us_.plan, incarnation_, random_nonce()},
        mending ? std::optional(incarnations_.at(other_end(channel))) : std::nullopt,
        channel.from != us_.self,
        [this, channel](HandshakeEnd end) { on_handshake_end(channel, std::move(end)); });
  }

  void on_handshake_end(const ConnectionId& channel, HandshakeEnd end) {
    const bool joining = missing_.contains(channel);
    if (end.socket) return hand_over(std::move(end));
    if (end.result == Result::replaced) return give_up(channel, end.reason);
    if (end.result != Result::refused || !joining) return try_again(channel, end.reason);
    calls_.erase(channel);
    handlers_.refused(fmt::format("cannot join {}: {}", describe(channel.to), end.reason));
  }

  void try_again(const ConnectionId& channel, const std::string& trouble) {
    if (missing_.contains(channel)) missing_[channel] = trouble;
    Call& call = calls_.at(channel);
    call.step = loop_.timer(call.delay, [this, channel] { dial(channel); });
    call.delay = std::min(2 * call.delay, longest_retry);
  }

  void give_up(const ConnectionId& channel, const std::string& reason) {
    calls_.erase(channel);
    if (handlers_.gone) handlers_.gone(other_end(channel), reason);
  }

  void hand_over(HandshakeEnd end) {
    incarnations_.emplace(other_end(end.channel), end.incarnation);
    missing_.erase(end.channel);
    calls_.erase(end.channel);
    handlers_.connected(end.channel, std::move(end.socket));
  }

  // Callers that have not yet proved themselves may hold only so many descriptors.
  void answer(Socket socket) {
    if (callers_.size() == max_callers_) callers_.erase(callers_.begin());
    const uint64_t number = callers_so_far_++;
    callers_[number] = accept_handshake(
        loop_, std::move(socket), credentials_, incarnation_,
        [this](const Hello& hello) { return judge(hello); },
        [this, number](HandshakeEnd end) {
          callers_.erase(number);
          if (end.result == Result::refused) note_refusal(end.reason);
          if (!end.socket) return;
          if (end.channel.stream == ConnectionId::visit)
            return handlers_.visited(std::move(end.socket));
          hand_over(std::move(end));
        });
  }

  Answer judge(const Hello& hello) const {
    if (hello.channel.stream == ConnectionId::visit && handlers_.visited) return Answer::accepted;
    if (hello.plan != us_.plan) return Answer::wrong_plan;
    if (hello.channel.to != us_.self || !channels_.contains(hello.channel))
      return Answer::wrong_node;
    const auto known = incarnations_.find(hello.channel.from);
    return known == incarnations_.end() || known->second == hello.incarnation ? Answer::accepted
                                                                              : Answer::taken;
  }

  // The caller may be a stranger, so it does not end the run; but it may be why a node is missing.
  void note_refusal(const std::string& reason) {
    if (complete() || reason == last_refusal_) return;
    last_refusal_ = reason;
    log_warning("turned a caller away: {}", reason);
    for (auto& [channel, trouble] : missing_) {
      if (channel.to == us_.self) trouble = "a caller was turned away: " + reason;
    }
  }

  EventLoop& loop_;
  std::unique_ptr<SocketProvider> sockets_;
  Membership us_;
  Credentials credentials_;
  Handlers handlers_;
  std::set<ConnectionId> channels_;
  size_t max_callers_;
  Nonce incarnation_ = random_nonce();
  std::map<ConnectionId, std::string> missing_;  // With the last trouble.
  std::map<uint32_t, Nonce> incarnations_;
  std::map<ConnectionId, Call> calls_;
  std::map<uint64_t, Cancellable> callers_;
  uint64_t callers_so_far_ = 0;
  std::string last_refusal_;
};

ConnectionManager::ConnectionManager(EventLoop& loop, std::unique_ptr<SocketProvider> sockets,
                                     Membership membership,
                                     const std::vector<ConnectionId>& channels, Handlers handlers)
    : impl_(std::make_unique<Impl>(loop, std::move(sockets), std::move(membership), channels,
                                   std::move(handlers))) {}

ConnectionManager::ConnectionManager(ControlLoop& loop, Membership membership, Descriptor listener,
                                     const std::vector<ConnectionId>& channels, Handlers handlers)
    : ConnectionManager(loop, make_socket_provider(loop, std::move(listener)),
                        std::move(membership), channels, std::move(handlers)) {}

ConnectionManager::~ConnectionManager() = default;

bool ConnectionManager::complete() const { return impl_->complete(); }
std::string ConnectionManager::describe_missing() const { return impl_->describe_missing(); }
void ConnectionManager::mend(const ConnectionId& channel) { impl_->mend(channel); }

}  // namespace swell
