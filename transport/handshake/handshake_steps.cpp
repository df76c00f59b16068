#include "transport/handshake/handshake_steps.hpp"

#include <fmt/format.h>

#include "transport/core/setup_message.hpp"

namespace swell {
namespace {

using Result = HandshakeEnd::Result;

constexpr Duration handshake_timeout = std::chrono::seconds(5);

std::string other_version(const Greeting& greeting) {
  return fmt::format("it speaks protocol version {}, and this node {}", greeting.version,
                     protocol_version);
}

// What the dialler and the listener share: waiting, the time limit and the upgrade to TLS.
class HandshakeSide : public std::enable_shared_from_this<HandshakeSide> {
 public:
  HandshakeSide(EventLoop& loop, Socket socket, const Credentials& credentials, OnHandshakeEnd done)
      : socket_(std::move(socket)),
        credentials_(credentials),
        loop_(loop),
        done_(std::move(done)) {}
  virtual ~HandshakeSide() = default;

  void start() {
    timeout_ =
        loop_.timer(handshake_timeout, [this] { finish({Result::lost, "it does not answer"}); });
    wait_ = loop_.timer({}, [this] { go_on(); });
  }

 protected:
  // Runs the handshake as far as it can without blocking. Empty until the handshake has ended.
  virtual std::optional<HandshakeEnd> advance() = 0;

  const Socket& socket() const { return socket_; }
  const Credentials& credentials() const { return credentials_; }
  Sha256 binding() const { return tls_ ? tls_->binding() : Sha256(); }

  // True the first time that a step of this number is reached.
  bool once(int step) { return steps_ < step && (steps_ = step) > 0; }

  // True once TLS is established, or if there is none.
  bool secure(bool dialled) {
    if (!credentials_.tls || secured_) return true;
    if (!tls_) socket_ = Socket(tls_ = credentials_.tls->start(socket_, dialled));
    const short awaited = tls_->establish();
    secured_ = awaited == 0;
    events_ = secured_ ? short{POLLIN} : awaited;
    return secured_;
  }

 private:
  void go_on() {
    std::optional<HandshakeEnd> end;
    try {
      end = advance();
    } catch (const TlsRefused& error) {
      end = {Result::refused, error.what()};
    } catch (const ConnectionLost& error) {
      end = {Result::lost, error.what()};
    }
    if (end) return finish(std::move(*end));
    wait_ = loop_.when_ready(socket_->descriptor(), events_, [this] { go_on(); });
  }

  void finish(HandshakeEnd end) {
    const auto keep = shared_from_this();
    wait_ = timeout_ = {};
    socket_ = {};
    tls_ = {};
    done_(std::move(end));
  }

  Socket socket_;
  const Credentials& credentials_;
  EventLoop& loop_;
  OnHandshakeEnd done_;
  std::shared_ptr<TlsStream> tls_;
  bool secured_ = false;
  short events_ = POLLIN;
  int steps_ = 0;
  Cancellable wait_;
  Cancellable timeout_;
};

class Dialler final : public HandshakeSide {
 public:
  using HandshakeSide::HandshakeSide;

  Hello hello{};
  std::optional<Nonce> expected;
  bool probe_only = false;

 private:
  std::optional<HandshakeEnd> advance() override {
    const Challenge& challenge = challenge_.message;
    if (once(1)) send_setup_message(socket(), hello);
    if (!challenge_.poll(socket(), sizeof(Greeting))) return std::nullopt;
    if (!challenge.greeting.is_swell()) return {{Result::refused, "another program listens there"}};
    if (challenge.greeting.version != protocol_version)
      return {{Result::refused, other_version(challenge.greeting)}};
    if (!challenge_.poll(socket())) return std::nullopt;
    if (expected && challenge.incarnation != *expected)
      return {{Result::replaced, "it was started again"}};
    if (probe_only) return {{Result::accepted}};
    if ((challenge.tls != 0) != (credentials().tls != nullptr)) {
      return {{Result::refused, "only one of the two cluster files has `tls`"}};
    }
    if (!secure(true)) return std::nullopt;
    const std::string& secret = credentials().secret;
    if (once(2)) send_setup_message(socket(), dialler_proof(secret, hello, challenge, binding()));
    if (!verdict_.poll(socket())) return std::nullopt;
    auto [answer, proof] = verdict_.message;
    if (!same_proof(proof, listener_proof(secret, hello, challenge, answer, binding())))
      answer = Answer::wrong_secret;
    if (answer == Answer::accepted)
      return {{Result::accepted, "", socket(), hello.id, challenge.incarnation}};
    const bool may_change = answer == Answer::taken || answer == Answer::not_yet;
    return {{may_change ? Result::deferred : Result::refused, std::string(reason_for(answer))}};
  }

  SetupMessage<Challenge> challenge_;
  SetupMessage<Verdict> verdict_;
};

class Listener final : public HandshakeSide {
 public:
  using HandshakeSide::HandshakeSide;

  Challenge challenge{};
  std::function<Answer(const Hello&)> judge;

 private:
  std::optional<HandshakeEnd> advance() override {
    const Hello& hello = hello_.message;
    if (!hello_.poll(socket(), sizeof(Greeting))) return std::nullopt;
    if (!hello.greeting.is_swell()) return {{Result::lost, "it is not swell"}};
    if (once(1)) send_setup_message(socket(), challenge);
    if (hello.greeting.version != protocol_version)
      return {{Result::refused, other_version(hello.greeting)}};
    if (!hello_.poll(socket()) || !secure(false) || !proof_.poll(socket())) return std::nullopt;
    const std::string& secret = credentials().secret;
    Verdict verdict{Answer::wrong_secret, {}};
    if (same_proof(proof_.message, dialler_proof(secret, hello, challenge, binding()))) {
      verdict.answer = judge(hello);
      verdict.proof = listener_proof(secret, hello, challenge, verdict.answer, binding());
    }
    send_setup_message(socket(), verdict);
    if (verdict.answer != Answer::accepted) {
      return {{verdict.answer == Answer::not_yet ? Result::deferred : Result::refused,
               std::string(reason_for(verdict.answer))}};
    }
    return {{Result::accepted, "", socket(), hello.id, hello.incarnation}};
  }

  SetupMessage<Hello> hello_;
  SetupMessage<Sha256> proof_;
};

}  // namespace

Cancellable start_handshake(EventLoop& loop, Socket socket, const Credentials& credentials,
                            const Hello& hello, std::optional<Nonce> expected, bool probe_only,
                            OnHandshakeEnd done) {
  const auto dialler =
      std::make_shared<Dialler>(loop, std::move(socket), credentials, std::move(done));
  dialler->hello = hello;
  dialler->expected = expected;
  dialler->probe_only = probe_only;
  dialler->start();
  return dialler;
}

Cancellable accept_handshake(EventLoop& loop, Socket socket, const Credentials& credentials,
                             const Nonce& incarnation, std::function<Answer(const Hello&)> judge,
                             OnHandshakeEnd done) {
  const auto listener =
      std::make_shared<Listener>(loop, std::move(socket), credentials, std::move(done));
  listener->challenge = {{}, random_nonce(), incarnation, credentials.tls != nullptr};
  listener->judge = std::move(judge);
  listener->start();
  return listener;
}

}  // namespace swell
