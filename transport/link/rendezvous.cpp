#include "transport/link/rendezvous.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "transport/link/introduction.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;
using Result = Introduced::Result;

constexpr Duration longest_retry = 250ms;

// Running out later would look like a peer that does not answer.
void check_descriptor_limit(size_t channels) {
  if (channels + spare_descriptors <= descriptor_limit()) return;
  throw std::runtime_error(fmt::format(
      "a node needs {} open files for its connections, and may have {}; raise `ulimit -n`",
      channels + spare_descriptors, descriptor_limit()));
}

}  // namespace

class Rendezvous::Impl {
 public:
  Impl(EventLoop& loop, std::unique_ptr<Switchboard> switchboard, Membership membership,
       const std::vector<Channel>& channels, Handlers handlers)
      : loop_(loop),
        switchboard_(std::move(switchboard)),
        us_(std::move(membership)),
        credentials_{us_.secret, us_.tls},
        handlers_(std::move(handlers)),
        channels_(channels.begin(), channels.end()),
        max_callers_(channels.size() + std::min<size_t>(512, descriptor_limit() / 8)) {
    check_descriptor_limit(channels.size());
    switchboard_->answer([this](Socket socket) { answer(std::move(socket)); });
    for (const Channel& channel : channels) {
      missing_[channel] = channel.from == us_.self ? "it does not answer" : "it has not called";
      if (channel.from == us_.self) dial(channel);
    }
  }

  bool complete() const { return missing_.empty(); }

  std::string describe_missing() const {
    const auto& [channel, trouble] = *missing_.begin();
    return fmt::format("{} ({})", describe(other_end(channel)), trouble);
  }

  void mend(const Channel& channel) {
    if (!calls_.contains(channel)) dial(channel);
  }

 private:
  // The tries for one channel.
  struct Call {
    Pending step;
    Duration delay = 5ms;
    Instant refused_since = never;
  };

  uint32_t other_end(const Channel& channel) const {
    return channel.from == us_.self ? channel.to : channel.from;
  }

  std::string describe(uint32_t node) const {
    return fmt::format("node '{}' at {}", us_.nodes[node].name, us_.nodes[node].address.text());
  }

  void dial(const Channel& channel) {
    // The kernel's own tries come further and further apart, and a break must be mended in time.
    const Duration patience =
        missing_.contains(channel) ? 3s : std::clamp<Duration>(us_.peer_timeout / 10, 250ms, 3s);
    calls_[channel].step = switchboard_->dial(
        us_.nodes[other_end(channel)].address, patience,
        [this, channel](Dialled dialled) { on_dialled(channel, std::move(dialled)); });
  }

  void on_dialled(const Channel& channel, Dialled dialled) {
    Call& call = calls_.at(channel);
    const bool mending = !missing_.contains(channel);
    call.refused_since = dialled.refused ? std::min(call.refused_since, loop_.now()) : never;
    // Not at the first, since a firewall that is being reloaded refuses too.
    if (mending && dialled.refused &&
        loop_.now() - call.refused_since >= std::min<Duration>(1s, us_.peer_timeout / 2)) {
      return give_up(channel, "nothing listens at its address any more");
    }
    if (!dialled.socket) return try_again(channel, dialled.trouble);
    call.step =
        introduce(loop_, std::move(dialled.socket), credentials_,
                  {{}, channel, us_.plan, incarnation_, random_nonce()},
                  mending ? std::optional(incarnations_.at(other_end(channel))) : std::nullopt,
                  channel.from != us_.self,
                  [this, channel](Introduced end) { on_introduced(channel, std::move(end)); });
  }

  void on_introduced(const Channel& channel, Introduced end) {
    const bool joining = missing_.contains(channel);
    if (end.socket) return hand_over(std::move(end));
    if (end.result == Result::replaced) return give_up(channel, end.reason);
    if (end.result != Result::refused || !joining) return try_again(channel, end.reason);
    calls_.erase(channel);
    handlers_.refused(fmt::format("cannot join {}: {}", describe(channel.to), end.reason));
  }

  void try_again(const Channel& channel, const std::string& trouble) {
    if (missing_.contains(channel)) missing_[channel] = trouble;
    Call& call = calls_.at(channel);
    call.step = loop_.timer(call.delay, [this, channel] { dial(channel); });
    call.delay = std::min(2 * call.delay, longest_retry);
  }

  void give_up(const Channel& channel, const std::string& reason) {
    calls_.erase(channel);
    if (handlers_.gone) handlers_.gone(other_end(channel), reason);
  }

  void hand_over(Introduced end) {
    incarnations_.emplace(other_end(end.channel), end.incarnation);
    missing_.erase(end.channel);
    calls_.erase(end.channel);
    handlers_.connected(end.channel, std::move(end.socket));
  }

  // Callers that have not yet proved themselves may hold only so many descriptors.
  void answer(Socket socket) {
    if (callers_.size() == max_callers_) callers_.erase(callers_.begin());
    const uint64_t number = callers_so_far_++;
    callers_[number] = receive_caller(
        loop_, std::move(socket), credentials_, incarnation_,
        [this](const Hello& hello) { return judge(hello); },
        [this, number](Introduced end) {
          callers_.erase(number);
          if (end.result == Result::refused) note_refusal(end.reason);
          if (!end.socket) return;
          if (end.channel.stream == Channel::visit) return handlers_.visited(std::move(end.socket));
          hand_over(std::move(end));
        });
  }

  Answer judge(const Hello& hello) const {
    if (hello.channel.stream == Channel::visit && handlers_.visited) return Answer::accepted;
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
    spdlog::warn("turned a caller away: {}", reason);
    for (auto& [channel, trouble] : missing_) {
      if (channel.to == us_.self) trouble = "a caller was turned away: " + reason;
    }
  }

  EventLoop& loop_;
  std::unique_ptr<Switchboard> switchboard_;
  Membership us_;
  Credentials credentials_;
  Handlers handlers_;
  std::set<Channel> channels_;
  size_t max_callers_;
  Nonce incarnation_ = random_nonce();
  std::map<Channel, std::string> missing_;  // With the last trouble.
  std::map<uint32_t, Nonce> incarnations_;
  std::map<Channel, Call> calls_;
  std::map<uint64_t, Pending> callers_;
  uint64_t callers_so_far_ = 0;
  std::string last_refusal_;
};

Rendezvous::Rendezvous(EventLoop& loop, std::unique_ptr<Switchboard> switchboard,
                       Membership membership, const std::vector<Channel>& channels,
                       Handlers handlers)
    : impl_(std::make_unique<Impl>(loop, std::move(switchboard), std::move(membership), channels,
                                   std::move(handlers))) {}

Rendezvous::Rendezvous(ControlLoop& loop, Membership membership, Descriptor listener,
                       const std::vector<Channel>& channels, Handlers handlers)
    : Rendezvous(loop, make_switchboard(loop, std::move(listener)), std::move(membership), channels,
                 std::move(handlers)) {}

Rendezvous::~Rendezvous() = default;

bool Rendezvous::complete() const { return impl_->complete(); }
std::string Rendezvous::describe_missing() const { return impl_->describe_missing(); }
void Rendezvous::mend(const Channel& channel) { impl_->mend(channel); }

}  // namespace swell
