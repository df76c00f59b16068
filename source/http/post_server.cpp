#include "source/http/post_server.hpp"

#include <deque>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/dynamic_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <fmt/format.h>

#include "data/ascii.hpp"
#include "data/error.hpp"
#include "data/json_string.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"

namespace swell {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using asio::awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using RequestParser = http::request_parser<http::dynamic_body>;

constexpr size_t max_held_bytes = size_t{128} << 20;  // For all the unanswered requests together.
constexpr size_t max_calls = 1024;
constexpr size_t piece_bytes = size_t{16} << 10;
constexpr Duration time_for_a_request = 60s;  // Counted from the end of the request before.
constexpr Duration time_to_be_taken = 2s;
constexpr Duration time_to_be_slow = 1s;

// One client's connection.
struct Call {
  explicit Call(tcp::socket accepted) : socket(std::move(accepted)) {}

  void hang_up() {
    error_code ignored;
    std::ignore = socket.close(ignored);
  }

  // Each throws once the connection has ended. A read that is cancelled gives 0.
  awaitable<size_t> read(asio::mutable_buffer room) {
    error_code error;
    auto token = asio::redirect_error(asio::use_awaitable, error);
    size_t count = 0;
    if (tls) count = co_await tls->async_read_some(room, token);
    if (!tls) count = co_await socket.async_read_some(room, token);
    if (error && !(is_shed && socket.is_open())) throw boost::system::system_error(error);
    co_return count;
  }
  awaitable<void> write(std::string text) {
    if (tls) co_await asio::async_write(*tls, asio::buffer(text), asio::use_awaitable);
    if (!tls) co_await asio::async_write(socket, asio::buffer(text), asio::use_awaitable);
  }

  tcp::socket socket;
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
  asio::steady_timer deadline{socket.get_executor()};
  asio::steady_timer alarm{socket.get_executor()};  // Is cancelled when the answer comes.
  std::string unparsed;
  Instant since = Clock::now();  // When it began to wait for the client.
  bool awaits_answer = false;
  bool is_shed = false;  // Its request is dropped, to make room for another.
  size_t held = 0;
  std::optional<HttpAnswer> answer;
};

using CallPtr = std::shared_ptr<Call>;

asio::ssl::context context_for(const TlsFiles& files) {
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  const auto use = [](const char* key, const auto& step) {
    try {
      step();
    } catch (const boost::system::system_error& error) {
      throw QueryError(std::string("tls.") + key, "cannot use it: " + error.code().message());
    }
  };
  use("certificate", [&] { context.use_certificate_chain(asio::buffer(files.certificate)); });
  use("key", [&] { context.use_private_key(asio::buffer(files.key), asio::ssl::context::pem); });
  if (files.ca.empty()) return context;
  use("ca", [&] { context.add_certificate_authority(asio::buffer(files.ca)); });
  context.set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
  const std::array<unsigned char, 1> sessions{};  // Without a name, none could be resumed.
  SSL_CTX_set_session_id_context(context.native_handle(), sessions.data(), sessions.size());
  return context;
}

std::string response_for(const HttpAnswer& answer, bool stays_open, bool has_body) {
  const Text extra = answer.status == 429 || answer.status == 503 ? "Retry-After: 1\r\n"
                     : answer.status == 401                       ? "WWW-Authenticate: Bearer\r\n"
                     : answer.status == 405                       ? "Allow: POST\r\n"
                                                                  : "";
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n{}Connection: "
      "{}\r\n\r\n{}",
      answer.status, std::string(http::obsolete_reason(http::int_to_status(answer.status))),
      answer.json.size() + 1, extra, stays_open ? "keep-alive" : "close",
      has_body ? answer.json + "\n" : "");
}

HttpAnswer held_back() { return HttpAnswer::error(429, "the query is behind; send this again"); }

}  // namespace

HttpAnswer HttpAnswer::error(unsigned status, const std::string& why) {
  std::string json = R"({"error":)";
  append_json_string(json, as_utf8(why));
  return {status, json + '}'};
}

class PostServer::Loop {
 public:
  Loop(const PostServerOptions& options, const EventFlag& arrivals)
      : address_(options.address), token_(options.token), arrivals_(arrivals) {
    if (options.tls) tls_.emplace(context_for(*options.tls));
  }

  ~Loop() {  // NOLINT(bugprone-exception-escape): only if memory has run out.
    if (!thread_.joinable()) return;
    asio::post(context_, [this] { close(); });
    thread_.join();
  }

  void listen() {
    Descriptor listener = listen_at(address_);
    acceptor_.assign(tcp::v6(), listener.release());
    asio::co_spawn(context_, accept(), asio::detached);
    thread_ = std::thread([this] { context_.run(); });
  }

  std::optional<Post> take() {
    const std::scoped_lock lock(mutex_);
    if (waiting_.empty()) return std::nullopt;
    Post post = std::move(waiting_.front().second);
    waiting_.pop_front();
    return post;
  }

 private:
  awaitable<void> accept() {
    asio::steady_timer pause(context_);
    while (acceptor_.is_open()) {
      error_code error;
      auto token = asio::redirect_error(asio::use_awaitable, error);
      tcp::socket socket = co_await acceptor_.async_accept(token);
      if (!error) start(std::make_shared<Call>(std::move(socket)));
      while (acceptor_.is_open() && (error || !make_room_for_a_call())) {
        pause.expires_after(50ms);
        co_await pause.async_wait(token);
      }
    }
  }

  void start(const CallPtr& call) {
    const auto place = calls_.insert(calls_.end(), call);
    asio::co_spawn(context_, serve(call), [this, place](const std::exception_ptr& /*broken*/) {
      held_ -= (*place)->held;
      (*place)->deadline.cancel();
      calls_.erase(place);
    });
  }

  // The call that has kept the server waiting longest, if that is long enough to be called slow.
  Call* slowest_of(const auto& is_candidate) const {
    Call* slowest = nullptr;
    for (const CallPtr& call : calls_) {
      if (call->awaits_answer || !call->socket.is_open() || !is_candidate(*call)) continue;
      if (!slowest || call->since < slowest->since) slowest = call.get();
    }
    return slowest && Clock::now() - slowest->since >= time_to_be_slow ? slowest : nullptr;
  }

  bool make_room_for_a_call() {
    if (calls_.size() < std::min(max_calls, descriptor_limit() / 2)) return true;
    Call* slowest = slowest_of([](const Call&) { return true; });
    if (slowest) slowest->hang_up();
    return slowest != nullptr;
  }

  // False if there is no room, even at the cost of slow clients.
  bool hold(Call& call, size_t bytes) {
    call.held += bytes;
    held_ += bytes;
    while (held_ > max_held_bytes) {
      Call* slowest = slowest_of([](const Call& each) { return each.held > 0; });
      if (!slowest || slowest == &call) return false;
      held_ -= std::exchange(slowest->held, 0);
      slowest->is_shed = true;
      slowest->socket.cancel();
    }
    return true;
  }

  static void allow(const CallPtr& call, Duration time) {
    call->deadline.expires_after(time);
    call->deadline.async_wait([weak = std::weak_ptr(call)](error_code cancelled) {
      if (const CallPtr late = weak.lock(); late && !cancelled) late->hang_up();
    });
  }

  awaitable<void> serve(CallPtr call) {
    call->socket.set_option(tcp::no_delay(true));
    allow(call, time_for_a_request);
    if (tls_) {
      call->tls.emplace(call->socket, *tls_);
      co_await call->tls->async_handshake(asio::ssl::stream_base::server, asio::use_awaitable);
    }
    for (bool stays_open = true; stays_open;) {
      std::optional<RequestParser> request(std::in_place);
      request->body_limit(max_body_bytes);
      std::optional<HttpAnswer> answer = co_await receive(*call, *request);
      stays_open = !answer && request->keep_alive();
      const bool has_body = request->get().method() != http::verb::head;
      std::string body =
          answer ? "" : boost::beast::buffers_to_string(request->get().body().data());
      request.reset();
      if (!answer) answer = co_await submit(call, std::move(body));
      held_ -= std::exchange(call->held, 0);
      stays_open = stays_open && acceptor_.is_open();
      call->since = Clock::now();
      allow(call, stays_open ? time_for_a_request : acceptor_.is_open() ? 5s : 1s);
      co_await call->write(response_for(*answer, stays_open, has_body));
      call->is_shed = false;
    }
    // To close with bytes unread would reset the connection, and so lose the answer.
    call->socket.shutdown(tcp::socket::shutdown_send);
    call->unparsed.resize(piece_bytes);
    for (size_t dropped = 0; acceptor_.is_open() && dropped < 4 * max_body_bytes;)
      dropped += co_await call->read(asio::buffer(call->unparsed));
  }

  // Gives nothing once the request is whole, and else its refusal.
  awaitable<std::optional<HttpAnswer>> receive(Call& call, RequestParser& request) {
    std::string& bytes = call.unparsed;
    for (bool needs_more = bytes.empty(); !request.is_done();) {
      if (needs_more) {
        const size_t before = bytes.size();
        if (before > 2 * piece_bytes)
          co_return HttpAnswer::error(400, "a chunk's line is too long");
        bytes.resize(before + piece_bytes);
        const size_t count = co_await call.read(asio::buffer(bytes) + before);
        bytes.resize(before + count);
        if (call.is_shed || !hold(call, count)) co_return held_back();
      }
      const bool had_header = request.is_header_done();
      error_code error;
      bytes.erase(0, request.put(asio::buffer(bytes), error));
      needs_more = error == http::error::need_more || bytes.empty();
      if (error && error != http::error::need_more) co_return refusal_for(error);
      if (had_header || !request.is_header_done()) continue;
      if (auto refusal = check(request.get())) co_return refusal;
      if (equal_in_any_case(request.get()[http::field::expect], "100-continue"))
        co_await call.write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    co_return std::nullopt;
  }

  static HttpAnswer refusal_for(error_code error) {
    if (error == http::error::body_limit)
      return HttpAnswer::error(
          413, fmt::format("the body is past the limit of {} MiB", max_body_bytes >> 20));
    return HttpAnswer::error(error == http::error::header_limit ? 431 : 400,
                             "this is not a request of HTTP/1: " + error.message());
  }

  std::optional<HttpAnswer> check(const http::request_header<>& header) const {
    constexpr Text scheme = "Bearer ";
    const Text proof = header[http::field::authorization];
    const bool has_token = proof.size() == scheme.size() + token_.size() &&
                           equal_in_any_case(proof.substr(0, scheme.size()), scheme) &&
                           CRYPTO_memcmp(&proof[scheme.size()], token_.data(), token_.size()) == 0;
    if (!token_.empty() && !has_token)
      return HttpAnswer::error(401, "send the source's token, as Authorization: Bearer TOKEN");
    // Any page in a browser on this host could otherwise post rows.
    if (token_.empty() && header.count(http::field::origin) > 0)
      return HttpAnswer::error(403, "a browser may post only to a source that has a token");
    if (header.method() != http::verb::post) return HttpAnswer::error(405, "send rows with POST");
    const Text packing = header[http::field::content_encoding];
    if (std::ranges::any_of(std::array{"", "identity", "gzip", "x-gzip", "zstd"},
                            [&](Text known) { return equal_in_any_case(packing, known); }))
      return std::nullopt;
    return HttpAnswer::error(415, "the body is packed with " + quote(packing) + "; use gzip");
  }

  awaitable<HttpAnswer> submit(CallPtr call, std::string body) {
    error_code ignored;
    Post post{fmt::format("request {} from {}", ++requests_,
                          call->socket.remote_endpoint(ignored).address().to_string()),
              std::move(body), [this, weak = std::weak_ptr(call)](HttpAnswer answer) {
                asio::post(context_, [weak, answer = std::move(answer)] {
                  if (const CallPtr waiting = weak.lock()) settle(*waiting, answer);
                });
              }};
    offer(*call, std::move(post));
    call->deadline.cancel();
    call->awaits_answer = true;
    call->answer.reset();
    for (call->alarm.expires_after(time_to_be_taken); !call->answer;) {
      co_await call->alarm.async_wait(asio::redirect_error(asio::use_awaitable, ignored));
      if (!call->answer && withdraw(*call)) call->answer = held_back();
      call->alarm.expires_at(never);
    }
    call->awaits_answer = false;
    co_return *call->answer;
  }

  static void settle(Call& call, const HttpAnswer& answer) {
    if (!call.answer) call.answer = answer;
    call.alarm.cancel();
  }

  void offer(const Call& call, Post post) {
    const std::scoped_lock lock(mutex_);
    waiting_.emplace_back(&call, std::move(post));
    arrivals_.raise();
  }

  bool withdraw(const Call& call) {
    const std::scoped_lock lock(mutex_);
    return std::erase_if(waiting_, [&](const auto& each) { return each.first == &call; }) > 0;
  }

  void close() {
    acceptor_.close();
    for (const CallPtr& call : calls_) {
      if (call->awaits_answer) {
        settle(*call, HttpAnswer::error(503, "the query has stopped; send this again"));
      } else {
        allow(call, 100ms);  // It may be sending an answer.
      }
    }
  }

  Address address_;
  std::string token_;
  const EventFlag& arrivals_;
  std::optional<asio::ssl::context> tls_;
  asio::io_context context_{1};
  tcp::acceptor acceptor_{context_};
  std::list<CallPtr> calls_;
  size_t held_ = 0;
  uint64_t requests_ = 0;

  std::mutex mutex_;  // For `waiting_`, which alone is shared with other threads.
  std::deque<std::pair<const Call*, Post>> waiting_;
  std::thread thread_;
};

PostServer::PostServer(const PostServerOptions& options, const EventFlag& arrivals)
    : loop_(std::make_unique<Loop>(options, arrivals)) {}
PostServer::~PostServer() = default;

void PostServer::listen() { loop_->listen(); }
std::optional<Post> PostServer::take() { return loop_->take(); }

}  // namespace swell
