// TLS 1.3 on a socket, with a certificate at both ends. The session is made on the control thread,
// and then belongs to whichever thread has the socket.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "transport/core/connection.hpp"
#include "transport/core/socket.hpp"

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming)

namespace swell {

// The contents of each file, in PEM.
struct TlsFiles {
  std::string ca;
  std::string certificate;
  std::string key;
};

// The fault is one of TLS itself, such as a certificate that is not trusted, and not of the
// network.
class TlsRefused : public ConnectionLost {
 public:
  using ConnectionLost::ConnectionLost;
};

class TlsStream : public SocketStream {
 public:
  // Continues the TLS handshake. Returns the poll events to wait for, or 0 once it has finished.
  virtual short establish() = 0;
  // The channel binding of RFC 9266: equal at both ends of this session, and unique to it.
  virtual std::array<uint8_t, 32> binding() const = 0;
};

class Tls {
 public:
  // Throws std::runtime_error, which names the part at fault, unless other nodes with these same
  // files would accept this one.
  explicit Tls(TlsFiles files);

  const TlsFiles& files() const { return files_; }
  std::shared_ptr<TlsStream> start(Socket plain, bool dialled) const;

 private:
  TlsFiles files_;
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace swell
