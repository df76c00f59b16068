#include "transport/net/address.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <fmt/format.h>

namespace swell {

namespace asio = boost::asio;
using asio::ip::tcp;

std::optional<Address> Address::parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find(':') != std::string_view::npos) {
    return std::nullopt;
  }
  // The host may become an argument of ssh, where it must not look like an option.
  if (host.starts_with('-') || std::ranges::any_of(host, [](unsigned char c) { return c <= ' '; }))
    return std::nullopt;
  uint16_t port = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + colon + 1, end, port).ptr != end || port == 0 || host.empty()) {
    return std::nullopt;
  }
  return Address{std::string(host), port};
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool Address::is_loopback() const {
  boost::system::error_code error;
  return host == "localhost" || (asio::ip::make_address(host, error).is_loopback() && !error);
}

Descriptor listen_at(Address& address) try {
  asio::io_context context;
  const auto found = tcp::resolver(context).resolve(address.host, std::to_string(address.port),
                                                    tcp::resolver::numeric_service);
  tcp::acceptor acceptor(context, found.begin()->endpoint());
  address.port = acceptor.local_endpoint().port();
  return Descriptor(acceptor.release());
} catch (const boost::system::system_error& error) {
  throw std::runtime_error(
      fmt::format("cannot listen at {}: {}", address.text(), error.code().message()));
}

Descriptor connect_to(const Address& address, Duration patience) {
  const std::string trouble = "cannot connect to " + address.text();
  asio::io_context context;
  boost::system::error_code unknown;
  const auto found = tcp::resolver(context).resolve(address.host, std::to_string(address.port),
                                                    tcp::resolver::numeric_service, unknown);
  if (unknown) throw std::runtime_error(trouble + ": " + unknown.message());
  int error = 0;
  for (const tcp::endpoint endpoint : found) {
    Descriptor socket(::socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC, 0));
    // Asio's connect() has no time limit, and this one can be interrupted.
    const timeval limit{std::chrono::ceil<std::chrono::seconds>(patience).count(), 0};
    setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    if (::connect(socket.get(), endpoint.data(), static_cast<socklen_t>(endpoint.size())) == 0)
      return socket;
    error = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  throw std::system_error(error, std::generic_category(), trouble);
}

}  // namespace swell
