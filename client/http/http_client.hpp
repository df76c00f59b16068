// Makes HTTP requests, through the module that holds libcurl.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/core/server_error.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {

inline constexpr const char* http_module_name = "curl";

struct HttpRequest {
  // For AWS's signatures. `provider` is as libcurl takes it.
  struct Signer {
    std::string provider;
    std::string id;
    std::string secret;
  };

  std::string url;
  std::vector<std::string> headers = {};  // Each is "Name: value".
  std::optional<std::string_view> body = {};
  std::string method = {};  // By default a GET, or with a body a POST.
  std::optional<Signer> signer = {};
};

struct HttpResponse {
  long status = 0;
  std::string body = {};  // Its first 16 MiB.
  Duration retry_after{};
  std::string etag = {};

  bool is_success() const { return status / 100 == 2; }
  bool may_be_retried() const { return status == 408 || status == 429 || status / 100 == 5; }
  // The status, and the server's words on one line.
  std::string describe() const;
};

// It keeps its connection between requests, and follows no redirect. A call that gets no answer
// throws ServerAway, as does one that `stop` cuts short, or else ServerRefusal.
class HttpClient {
 public:
  virtual ~HttpClient() = default;

  virtual HttpResponse send(const HttpRequest& request) = 0;
  // Only connects, with the handshake of TLS, and hangs up.
  virtual void probe(const std::string& url) = 0;
};

// `stop` must outlive the result. Throws Unavailable.
std::unique_ptr<HttpClient> make_http_client(const StopEvent& stop);

// "https://host:port", without the password or the path, either of which may be a secret. Nothing
// unless `url` is one of HTTP or HTTPS.
std::optional<std::string> origin_of(const std::string& url);

struct HttpModule {
  const char* version;
  std::unique_ptr<HttpClient> (*make_client)(const StopEvent& stop);
};

}  // namespace swell
