#include "deploy/monitor/http_server.hpp"

#include <deque>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

namespace swell {
namespace {

namespace http = boost::beast::http;
using boost::asio::ip::tcp;
using boost::system::error_code;
using Handle = std::function<void(const Request&, Respond)>;

// A caller that says nothing may hold a descriptor only so long, and only while few others do.
constexpr Duration patience = std::chrono::seconds(10);
constexpr size_t max_callers = 64;

class HttpCall : public std::enable_shared_from_this<HttpCall> {
 public:
  explicit HttpCall(tcp::socket socket) : socket_(std::move(socket)) {}

  void start(const Handle& handle) {
    http::async_read_header(socket_, buffer_, request_,
                            [self = shared_from_this(), handle](error_code error, size_t) {
                              if (error) return;
                              const http::verb method = self->request_.get().method();
                              if (method != http::verb::get && method != http::verb::head)
                                return self->respond({405, "only GET and HEAD\n"});
                              const std::string target(self->request_.get().target());
                              const auto header = [&self](http::field name) {
                                return std::string(self->request_.get()[name]);
                              };
                              handle({target.substr(0, target.find('?')), header(http::field::host),
                                      header(http::field::authorization)},
                                     [self](Reply reply) { self->respond(std::move(reply)); });
                            });
  }

  void hang_up() {
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

 private:
  void respond(Reply reply) {
    response_.result(reply.status);
    response_.set(http::field::content_type, reply.type);
    for (const auto& [name, value] : reply.headers) response_.set(name, value);
    response_.keep_alive(false);
    response_.content_length(reply.body.size());
    if (request_.get().method() != http::verb::head) response_.body() = std::move(reply.body);
    http::async_write(socket_, response_, [self = shared_from_this()](error_code, size_t) {});
  }

  tcp::socket socket_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> request_;
  http::response<http::string_body> response_;
};

struct Server {
  ControlLoop& loop;
  tcp::acceptor acceptor;
  Handle handle;
  std::deque<std::weak_ptr<HttpCall>> callers = {};
};

void hang_up(const std::weak_ptr<HttpCall>& caller) {
  if (const auto exchange = caller.lock()) exchange->hang_up();
}

void accept(const std::shared_ptr<Server>& server) {
  server->acceptor.async_accept([server](error_code error, tcp::socket socket) {
    if (error)
      return server->loop.after(std::chrono::milliseconds(250), [server] { accept(server); });
    std::erase_if(server->callers, [](const auto& caller) { return caller.expired(); });
    if (server->callers.size() == max_callers) {
      hang_up(server->callers.front());
      server->callers.pop_front();
    }
    const auto exchange = std::make_shared<HttpCall>(std::move(socket));
    exchange->start(server->handle);
    server->loop.after(patience,
                       [caller = server->callers.emplace_back(exchange)] { hang_up(caller); });
    accept(server);
  });
}

}  // namespace

void serve_http(ControlLoop& loop, Descriptor listener, Handle handle) {
  accept(std::make_shared<Server>(
      Server{loop, {loop.context(), tcp::v6(), listener.release()}, std::move(handle)}));
}

}  // namespace swell
