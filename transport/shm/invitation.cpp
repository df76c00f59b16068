#include "transport/shm/invitation.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <optional>
#include <system_error>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "transport/shm/parcel.hpp"

namespace swell::shm {
namespace {

constexpr size_t max_callers = 8;  // Callers that have not yet presented a token.

Descriptor make_socket() {
  Descriptor made(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!made) throw std::system_error(errno, std::generic_category(), "cannot make a Unix socket");
  return made;
}

// Calls bind() or connect().
template <class Call>
bool with_address(Call call, const Descriptor& socket, const Token& name) {
  sockaddr_un address{AF_UNIX, {}};
  const char* end = fmt::format_to(address.sun_path + 1, "swell-{:02x}", fmt::join(name, ""));
  const auto length = static_cast<socklen_t>(end - reinterpret_cast<const char*>(&address));
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), length) == 0;
}

// Whether the other end has presented the `expected` token. Empty until it presents one.
std::optional<bool> shows(const Descriptor& socket, const Token& expected) try {
  Token shown{};
  if (!receive_parcel(socket, std::as_writable_bytes(std::span(shown)), 0)) return std::nullopt;
  return CRYPTO_memcmp(shown.data(), expected.data(), shown.size()) == 0;
} catch (const std::runtime_error&) {
  return false;
}

}  // namespace

Host::Host() : invitation_(), listener_(make_socket()) {
  if (RAND_bytes(reinterpret_cast<unsigned char*>(&invitation_), sizeof invitation_) != 1) {
    throw std::runtime_error("OpenSSL has no random bytes");
  }
  if (!with_address(bind, listener_, invitation_.name) ||
      listen(listener_.get(), max_callers) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot listen on a Unix socket");
  }
}

Descriptor Host::poll() {
  if (Descriptor caller{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    callers_.push_back(std::move(caller));
  } else if (errno == EMFILE || errno == ENFILE) {
    throw std::system_error(errno, std::generic_category(), "cannot accept on a Unix socket");
  }
  for (size_t left = callers_.size(); left > 0; --left) {
    Descriptor caller = std::move(callers_.front());
    callers_.pop_front();
    const auto proven = shows(caller, invitation_.guest_token);
    if (proven == true) {
      send_parcel(caller, bytes_of(invitation_.host_token));
      return caller;
    }
    if (!proven && left <= max_callers) callers_.push_back(std::move(caller));
  }
  return {};
}

Guest::Guest(const Invitation& invitation) : invitation_(invitation), socket_(make_socket()) {}

Descriptor Guest::poll() {
  if (!called_) {
    called_ = with_address(connect, socket_, invitation_.name);
    if (!called_ && errno == EAGAIN) return {};
    if (!called_) throw std::runtime_error("they are on different hosts or network namespaces");
    send_parcel(socket_, bytes_of(invitation_.guest_token));
  }
  const auto proven = shows(socket_, invitation_.host_token);
  if (proven == false) throw std::runtime_error("the other node did not answer on its Unix socket");
  return proven ? std::move(socket_) : Descriptor();
}

}  // namespace swell::shm
