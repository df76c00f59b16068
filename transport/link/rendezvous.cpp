#include "transport/link/rendezvous.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

namespace swell {
namespace {

namespace asio = boost::asio;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::system_error;
using namespace std::chrono_literals;

// Callers that have not yet proved themselves may hold only so many descriptors, for so long.
constexpr size_t max_unproved = 512;
constexpr Duration handshake_timeout = 5s;
constexpr Duration longest_retry = 250ms;

template <Plain T>
awaitable<void> write_message(tcp::socket& socket, const T& message) {
  co_await asio::async_write(socket, asio::buffer(&message, sizeof message), use_awaitable);
}

template <Plain T>
awaitable<void> read_message(tcp::socket& socket, T& message, size_t from = 0) {
  co_await asio::async_read(socket, asio::buffer(&message, sizeof message) + from, use_awaitable);
}

void hang_up(const std::weak_ptr<tcp::socket>& caller) {
  if (const auto socket = caller.lock(); socket && socket->is_open()) socket->close();
}

// Running out later would look like a peer that does not answer.
void check_descriptor_limit(size_t channels) {
  constexpr size_t for_files_and_threads = 32;
  const size_t needed = channels + for_files_and_threads;
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < needed) {
    throw std::runtime_error(fmt::format(
        "a node needs {} open files for its connections, and may have {}; raise `ulimit -n`",
        needed, limit.rlim_cur));
  }
}

std::string other_version(const Greeting& greeting) {
  return fmt::format("it speaks protocol version {}, and this node {}", greeting.version,
                     protocol_version);
}

}  // namespace

class Rendezvous::Impl {
 public:
  Impl(ControlLoop& loop, Membership membership, Descriptor listener,
       const std::vector<Channel>& channels, Handlers handlers)
      : loop_(loop),
        us_(std::move(membership)),
        handlers_(std::move(handlers)),
        acceptor_(loop.context(), tcp::v6(), listener.release()) {
    check_descriptor_limit(channels.size());
    spawn(accept());
    for (const Channel& channel : channels) {
      missing_[channel] = "it has not called";
      if (channel.from == us_.self) spawn(dial(channel));
    }
  }

  bool complete() const { return missing_.empty(); }

  std::string describe_missing() const {
    const auto& [channel, trouble] = *missing_.begin();
    return fmt::format("{} ({})", describe(channel.from == us_.self ? channel.to : channel.from),
                       trouble);
  }

 private:
  std::string describe(uint32_t node) const {
    return fmt::format("node '{}' at {}", us_.nodes[node].name, us_.nodes[node].address.text());
  }

  void spawn(awaitable<void> task) {
    asio::co_spawn(loop_.context(), std::move(task), [](const std::exception_ptr& error) {
      if (error) std::rethrow_exception(error);
    });
  }

  awaitable<void> pause(Duration delay) {
    asio::steady_timer timer(loop_.context(), delay);
    co_await timer.async_wait(use_awaitable);
  }

  void hand_over(const Channel& channel, tcp::socket& socket) {
    socket.set_option(tcp::no_delay(true));
    missing_.erase(channel);
    handlers_.connected(channel, Descriptor(socket.release()));
  }

  awaitable<void> dial(Channel channel) {
    missing_[channel] = "it does not answer";
    for (Duration delay = 5ms;; delay = std::min(2 * delay, longest_retry)) {
      try {
        tcp::socket socket(loop_.context());
        co_await connect(socket, us_.nodes[channel.to].address);
        const std::string refusal = co_await introduce(socket, channel);
        if (refusal.empty()) {
          hand_over(channel, socket);
        } else {
          handlers_.refused(fmt::format("cannot join {}: {}", describe(channel.to), refusal));
        }
        co_return;
      } catch (const system_error& error) {
        missing_[channel] = error.code().message();
      }
      co_await pause(delay);
    }
  }

  awaitable<void> connect(tcp::socket& socket, const Address& address) {
    // A look-up needs a thread, which a number can do without.
    boost::system::error_code not_a_number;
    const tcp::endpoint number(asio::ip::make_address(address.host, not_a_number), address.port);
    if (!not_a_number) co_return co_await socket.async_connect(number, use_awaitable);
    tcp::resolver resolver(loop_.context());
    const std::string port = std::to_string(address.port);
    const auto found = co_await resolver.async_resolve(
        address.host, port, tcp::resolver::numeric_service, use_awaitable);
    co_await asio::async_connect(socket, found, use_awaitable);
  }

  // The dialler's half of the handshake. Gives the reason for a refusal, or nothing.
  awaitable<std::string> introduce(tcp::socket& socket, Channel channel) {
    // A call to a local port that nobody has yet can be given that very port, and reach itself.
    if (socket.local_endpoint() == socket.remote_endpoint()) {
      throw system_error(asio::error::connection_refused);
    }
    const Hello hello{{}, channel, us_.plan, incarnation_, random_nonce()};
    Challenge challenge{};
    Verdict verdict{};
    co_await write_message(socket, hello);
    co_await read_message(socket, challenge.greeting);
    if (!challenge.greeting.is_swell()) co_return "another program listens there";
    if (challenge.greeting.version != protocol_version) co_return other_version(challenge.greeting);
    co_await read_message(socket, challenge, sizeof(Greeting));
    const Digest proof = dialler_proof(us_.secret, hello, challenge);
    co_await write_message(socket, proof);
    co_await read_message(socket, verdict);
    if (!same_proof(verdict.proof, listener_proof(us_.secret, hello, challenge, verdict.answer))) {
      verdict.answer = Answer::wrong_secret;
    }
    co_return std::string(verdict.answer == Answer::accepted ? "" : reason_for(verdict.answer));
  }

  awaitable<void> accept() {
    for (;;) {
      const auto socket = std::make_shared<tcp::socket>(loop_.context());
      boost::system::error_code error;
      co_await acceptor_.async_accept(*socket, asio::redirect_error(use_awaitable, error));
      if (error) {
        co_await pause(longest_retry);
        continue;
      }
      unproved_.emplace_back(socket);
      if (unproved_.size() > max_unproved) {
        hang_up(unproved_.front());
        unproved_.pop_front();
      }
      loop_.after(handshake_timeout, [caller = unproved_.back()] { hang_up(caller); });
      spawn(answer(socket));
    }
  }

  // The listener's half of the handshake.
  awaitable<void> answer(std::shared_ptr<tcp::socket> socket) {
    try {
      Hello hello{};
      const Challenge challenge{{}, random_nonce()};
      Digest proof{};
      co_await read_message(*socket, hello.greeting);
      if (!hello.greeting.is_swell()) co_return;
      co_await write_message(*socket, challenge);
      if (hello.greeting.version != protocol_version) {
        co_return note_refusal(other_version(hello.greeting));
      }
      co_await read_message(*socket, hello, sizeof(Greeting));
      co_await read_message(*socket, proof);
      const Answer answer = judge(hello, challenge, proof);
      const Verdict verdict{answer, answer == Answer::wrong_secret
                                        ? Digest()
                                        : listener_proof(us_.secret, hello, challenge, answer)};
      // Small enough never to wait, so no other caller can be judged before the hand-over.
      asio::write(*socket, asio::buffer(&verdict, sizeof verdict));
      if (answer != Answer::accepted) co_return note_refusal(std::string(reason_for(answer)));
      hand_over(hello.channel, *socket);
    } catch (const system_error& error) {
      spdlog::debug("a caller left during the handshake: {}", error.code().message());
    }
  }

  Answer judge(const Hello& hello, const Challenge& challenge, const Digest& proof) {
    if (!same_proof(proof, dialler_proof(us_.secret, hello, challenge)))
      return Answer::wrong_secret;
    if (hello.plan != us_.plan) return Answer::wrong_plan;
    if (hello.channel.to != us_.self) return Answer::wrong_node;
    if (!missing_.contains(hello.channel)) return Answer::taken;
    const auto known = incarnations_.try_emplace(hello.channel.from, hello.incarnation).first;
    return known->second == hello.incarnation ? Answer::accepted : Answer::taken;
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

  ControlLoop& loop_;
  Membership us_;
  Handlers handlers_;
  tcp::acceptor acceptor_;
  Nonce incarnation_ = random_nonce();
  std::map<Channel, std::string> missing_;
  std::map<uint32_t, Nonce> incarnations_;
  std::deque<std::weak_ptr<tcp::socket>> unproved_;
  std::string last_refusal_;
};

Rendezvous::Rendezvous(ControlLoop& loop, Membership membership, Descriptor listener,
                       const std::vector<Channel>& channels, Handlers handlers)
    : impl_(std::make_unique<Impl>(loop, std::move(membership), std::move(listener), channels,
                                   std::move(handlers))) {}

Rendezvous::~Rendezvous() = default;

bool Rendezvous::complete() const { return impl_->complete(); }

std::string Rendezvous::describe_missing() const { return impl_->describe_missing(); }

}  // namespace swell
