#include "transport/net/socket_provider.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <boost/asio/ip/tcp.hpp>

namespace swell {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

Socket adopt(tcp::socket& connected) {
  Descriptor socket(connected.release());
  const int on = 1;
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  fcntl(socket.get(), F_SETFL, O_NONBLOCK);
  return socket;
}

void keep_alive(int socket, Duration interval) {
  const auto seconds = static_cast<int>(std::clamp(to_seconds(interval), 1.0, 600.0));
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
  setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, sizeof seconds);
  setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &seconds, sizeof seconds);
}

class TcpSocketProvider final : public SocketProvider {
 public:
  TcpSocketProvider(ControlLoop& loop, Descriptor listener, Duration probe_interval)
      : loop_(loop), acceptor_(loop.context()), probe_interval_(probe_interval) {
    if (listener) acceptor_.assign(tcp::v6(), listener.release());
  }

  Cancellable dial(const Address& address, Duration patience,
                   std::function<void(Dialled)> done) override {
    const auto call =
        std::make_shared<Call>(Call{address, patience, std::move(done),
                                    tcp::socket(loop_.context()), tcp::resolver(loop_.context())});
    // A name look-up starts a thread, so a numeric address skips it.
    error_code not_a_number;
    const auto number = asio::ip::make_address(address.host, not_a_number);
    if (!not_a_number) {
      connect(call, {{number, address.port}});
      return call;
    }
    call->resolver.async_resolve(address.host, std::to_string(address.port),
                                 tcp::resolver::numeric_service,
                                 [this, weak = std::weak_ptr(call)](
                                     error_code error, const tcp::resolver::results_type& found) {
                                   const auto wanted = weak.lock();
                                   if (!wanted) return;
                                   if (!error) return connect(wanted, {found.begin(), found.end()});
                                   // The outage may have cut off DNS too, so try the last address
                                   // that worked.
                                   const auto known = reached_.find(wanted->address.text());
                                   if (known != reached_.end())
                                     return connect(wanted, {known->second});
                                   wanted->done({.trouble = error.message()});
                                 });
    return call;
  }

  void answer(std::function<void(Socket)> caller) override {
    acceptor_.async_accept([this, caller](error_code error, tcp::socket socket) {
      if (error)
        return loop_.after(std::chrono::milliseconds(250), [this, caller] { answer(caller); });
      caller(adopt(socket));
      answer(caller);
    });
  }

 private:
  struct Call {
    Address address;
    Duration patience;
    std::function<void(Dialled)> done;
    tcp::socket socket;
    tcp::resolver resolver;
    Cancellable timeout = {};
  };

  // Tries each endpoint in turn.
  void connect(const std::shared_ptr<Call>& call, std::vector<tcp::endpoint> endpoints) {
    error_code ignored;
    std::ignore = call->socket.close(ignored);
    call->timeout = loop_.timer(call->patience, [&socket = call->socket] {
      error_code closed;
      std::ignore = socket.cancel(closed);
    });
    const tcp::endpoint first = endpoints.front();
    endpoints.erase(endpoints.begin());
    call->socket.async_connect(
        first, [this, weak = std::weak_ptr(call), first, endpoints](error_code error) {
          const auto wanted = weak.lock();
          if (!wanted) return;
          wanted->timeout = {};
          // TCP can connect to itself: dialling an unused local port may be given that same port as
          // its source.
          if (!error && wanted->socket.local_endpoint(error) == first)
            error = asio::error::connection_refused;
          if (error && !endpoints.empty()) return connect(wanted, endpoints);
          if (error == asio::error::operation_aborted)
            return wanted->done({.trouble = "it does not answer"});
          if (error)
            return wanted->done({{}, error.message(), error == asio::error::connection_refused});
          reached_[wanted->address.text()] = first;
          keep_alive(wanted->socket.native_handle(), probe_interval_);
          wanted->done({adopt(wanted->socket)});
        });
  }

  ControlLoop& loop_;
  tcp::acceptor acceptor_;
  Duration probe_interval_;
  std::map<std::string, tcp::endpoint> reached_;
};

}  // namespace

std::unique_ptr<SocketProvider> make_socket_provider(ControlLoop& loop, Descriptor listener,
                                                     Duration probe_interval) {
  return std::make_unique<TcpSocketProvider>(loop, std::move(listener), probe_interval);
}

}  // namespace swell
