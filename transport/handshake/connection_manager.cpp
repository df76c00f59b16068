#include "transport/handshake/connection_manager.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "transport/core/log.hpp"
#include "transport/handshake/handshake_steps.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;
using Result = HandshakeEnd::Result;

constexpr Duration longest_retry = 250ms;

// Running out of descriptors later would look like a peer that does not answer.
void check_descriptor_limit(size_t connections) {
  if (connections + spare_descriptors <= descriptor_limit()) return;
  throw std::runtime_error(fmt::format(
      "a node needs {} open files for its connections, and may have {}; raise `ulimit -n`",
      connections + spare_descriptors, descriptor_limit()));
}

}  // namespace

class ConnectionManager::Impl {
 public:
  Impl(EventLoop& loop, std::unique_ptr<SocketProvider> sockets, Membership membership,
       const std::vector<ConnectionId>& ids, Handlers handlers)
      : loop_(loop),
        sockets_(std::move(sockets)),
        us_(std::move(membership)),
        credentials_{us_.secret, us_.tls},
        handlers_(std::move(handlers)) {
    add(ids);
    sockets_->answer([this](Socket socket) { answer(std::move(socket)); });
  }

  void add(const std::vector<ConnectionId>& ids) {
    std::set<ConnectionId> all = expected_;
    all.insert(ids.begin(), ids.end());
    check_descriptor_limit(all.size());
    for (const ConnectionId& id : ids) {
      if (!expected_.insert(id).second) continue;
      missing_[id] = id.from == us_.self ? "it does not answer" : "it has not called";
      if (id.from == us_.self) dial(id);
      // The loop hands it over, so that add() calls no handler and a handler may call add().
      if (early_.contains(id))
        calls_[id].step = loop_.timer({}, [this, id] { hand_over(id, early_.at(id)); });
    }
  }

  bool complete() const { return missing_.empty(); }

  std::string describe_missing() const {
    const auto& [id, trouble] = *missing_.begin();
    return fmt::format("{} ({})", describe(other_end(id)), trouble);
  }

  void reconnect(const ConnectionId& id) {
    if (!calls_.contains(id)) dial(id);
  }

 private:
  // The state of the attempts to make one connection.
  struct Call {
    Cancellable step;
    Duration delay = 5ms;
    Instant refused_since = never;
  };

  uint32_t other_end(const ConnectionId& id) const { return id.from == us_.self ? id.to : id.from; }

  std::string describe(uint32_t node) const {
    return fmt::format("node '{}' at {}", us_.nodes[node].name, us_.nodes[node].address.text());
  }

  void dial(const ConnectionId& id) {
    // The kernel retries with exponential backoff, which is too slow to reconnect within
    // peer_timeout.
    const Duration patience =
        missing_.contains(id) ? 3s : std::clamp<Duration>(us_.peer_timeout / 10, 250ms, 3s);
    calls_[id].step =
        sockets_->dial(us_.nodes[other_end(id)].address, patience,
                       [this, id](Dialled dialled) { on_dialled(id, std::move(dialled)); });
  }

  void on_dialled(const ConnectionId& id, Dialled dialled) {
    Call& call = calls_.at(id);
    const bool reconnecting = !missing_.contains(id);
    call.refused_since = dialled.refused ? std::min(call.refused_since, loop_.now()) : never;
    // One refusal is not enough, since a firewall that is being reloaded refuses too.
    if (reconnecting && dialled.refused &&
        loop_.now() - call.refused_since >= std::min<Duration>(1s, us_.peer_timeout / 2)) {
      return give_up(id, "nothing listens at its address any more");
    }
    if (!dialled.socket) return try_again(id, dialled.trouble);
    call.step = start_handshake(
        loop_, std::move(dialled.socket), credentials_,
        {{}, id, us_.plan, incarnation_, random_nonce()},
        reconnecting ? std::optional(incarnations_.at(other_end(id))) : std::nullopt,
        id.from != us_.self,
        [this, id](HandshakeEnd end) { on_handshake_end(id, std::move(end)); });
  }

  void on_handshake_end(const ConnectionId& id, HandshakeEnd end) {
    const bool joining = missing_.contains(id);
    if (end.socket) return on_proved(std::move(end));
    if (end.result == Result::replaced) return give_up(id, end.reason);
    if (end.result != Result::refused || !joining) return try_again(id, end.reason);
    calls_.erase(id);
    handlers_.refused(fmt::format("cannot join {}: {}", describe(id.to), end.reason));
  }

  void try_again(const ConnectionId& id, const std::string& trouble) {
    if (missing_.contains(id)) missing_[id] = trouble;
    Call& call = calls_.at(id);
    call.step = loop_.timer(call.delay, [this, id] { dial(id); });
    call.delay = std::min(2 * call.delay, longest_retry);
  }

  void give_up(const ConnectionId& id, const std::string& reason) {
    calls_.erase(id);
    if (handlers_.gone) handlers_.gone(other_end(id), reason);
  }

  // A control connection is never held back, since its dialler expects heartbeats at once.
  bool is_early(const ConnectionId& id) const {
    return id.stream != ConnectionId::control && !expected_.contains(id);
  }

  void on_proved(HandshakeEnd end) {
    incarnations_.emplace(other_end(end.id), end.incarnation);
    if (!is_early(end.id)) return hand_over(end.id, std::move(end.socket));
    early_[end.id] = std::move(end.socket);
  }

  void hand_over(ConnectionId id, Socket socket) {
    expected_.insert(id);
    early_.erase(id);
    missing_.erase(id);
    calls_.erase(id);
    handlers_.connected(id, std::move(socket));
  }

  // Unauthenticated callers may hold only a bounded number of descriptors: the oldest is dropped.
  void answer(Socket socket) {
    if (callers_.size() >= expected_.size() + spare_callers_) callers_.erase(callers_.begin());
    const uint64_t number = callers_so_far_++;
    callers_[number] = accept_handshake(
        loop_, std::move(socket), credentials_, incarnation_,
        [this](const Hello& hello) { return judge(hello); },
        [this, number](HandshakeEnd end) {
          callers_.erase(number);
          if (end.result == Result::refused) note_refusal(end.reason);
          if (!end.socket) return;
          if (end.id.stream == ConnectionId::visit)
            return handlers_.visited(std::move(end.socket), end.id);
          on_proved(std::move(end));
        });
  }

  Answer judge(const Hello& hello) const {
    if (hello.id.stream == ConnectionId::visit && handlers_.visited) return Answer::accepted;
    if (hello.plan != us_.plan) return Answer::wrong_plan;
    const ConnectionId& id = hello.id;
    if (id.to != us_.self || id.from == us_.self || id.from >= us_.nodes.size() ||
        id.stream == ConnectionId::visit) {
      return Answer::wrong_node;
    }
    const auto known = incarnations_.find(id.from);
    if (known != incarnations_.end() && known->second != hello.incarnation) return Answer::taken;
    const bool needs_room = is_early(id) && !early_.contains(id);
    return needs_room && early_.size() >= max_early_ ? Answer::not_yet : Answer::accepted;
  }

  // A refused caller may be a stranger, so it does not end the run. But it may explain a missing
  // node.
  void note_refusal(const std::string& reason) {
    if (complete() || reason == last_refusal_) return;
    last_refusal_ = reason;
    log_warning("turned a caller away: {}", reason);
    for (auto& [id, trouble] : missing_) {
      if (id.to == us_.self) trouble = "a caller was turned away: " + reason;
    }
  }

  EventLoop& loop_;
  std::unique_ptr<SocketProvider> sockets_;
  Membership us_;
  Credentials credentials_;
  Handlers handlers_;
  std::set<ConnectionId> expected_;
  const size_t spare_callers_ = std::min<size_t>(512, descriptor_limit() / 8);
  const size_t max_early_ = std::min<size_t>(1024, descriptor_limit() / 4);
  std::map<ConnectionId, Socket> early_;  // Proved links that wait for add().
  Nonce incarnation_ = random_nonce();
  std::map<ConnectionId, std::string> missing_;  // Never yet made, each with its last error.
  std::map<uint32_t, Nonce> incarnations_;
  std::map<ConnectionId, Call> calls_;
  std::map<uint64_t, Cancellable> callers_;
  uint64_t callers_so_far_ = 0;
  std::string last_refusal_;
};

ConnectionManager::ConnectionManager(EventLoop& loop, std::unique_ptr<SocketProvider> sockets,
                                     Membership membership, const std::vector<ConnectionId>& ids,
                                     Handlers handlers)
    : impl_(std::make_unique<Impl>(loop, std::move(sockets), std::move(membership), ids,
                                   std::move(handlers))) {}

ConnectionManager::~ConnectionManager() = default;

void ConnectionManager::add(const std::vector<ConnectionId>& ids) { impl_->add(ids); }
bool ConnectionManager::complete() const { return impl_->complete(); }
std::string ConnectionManager::describe_missing() const { return impl_->describe_missing(); }
void ConnectionManager::reconnect(const ConnectionId& id) { impl_->reconnect(id); }

}  // namespace swell
