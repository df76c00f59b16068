// Takes HTTP POSTs on a thread of its own, and hands over their bodies. However many clients there
// are, and however they behave, it holds a bounded number of bytes and connections.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "transport/core/event_flag.hpp"
#include "transport/handshake/tls.hpp"
#include "transport/net/address.hpp"

namespace swell {

inline constexpr size_t max_body_bytes = size_t{16} << 20;

struct PostServerOptions {
  Address address;
  std::string token = {};            // The token that each request must bear, unless it is empty.
  std::optional<TlsFiles> tls = {};  // With a `ca`, each client needs a certificate from it.
};

struct HttpAnswer {
  unsigned status;
  std::string json;

  static HttpAnswer error(unsigned status, const std::string& why);
};

struct Post {
  std::string name;  // For messages.
  std::string body;
  // Any thread may call it, once, while the server lasts.
  std::function<void(HttpAnswer)> answer;
};

class PostServer {
 public:
  // Raises `arrivals`, which must outlive it, for each post. Throws QueryError if the files of TLS
  // are wrong.
  PostServer(const PostServerOptions& options, const EventFlag& arrivals);
  // Sends the answers that it has been given, and 503 to the other clients that wait for one.
  ~PostServer();

  // Throws std::runtime_error.
  void listen();
  // The oldest. One that is not taken soon is answered 429.
  std::optional<Post> take();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace swell
