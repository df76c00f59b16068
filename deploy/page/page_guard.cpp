#include "deploy/page/page_guard.hpp"

#include <arpa/inet.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include <openssl/evp.h>

#include "data/ascii.hpp"
#include "plan/settings/document.hpp"
#include "transport/core/secrets.hpp"
#include "transport/handshake/handshake.hpp"

namespace swell {
namespace {

constexpr size_t shortest_token = 16;

// A bearer's token, or the password of HTTP's basic scheme, which a browser asks for by itself.
std::string token_in(const std::string& authorization) {
  const size_t space = authorization.find(' ');
  if (space == authorization.npos) return "";
  std::string credentials = authorization.substr(space + 1);
  if (equal_in_any_case(authorization.substr(0, space), "bearer")) return credentials;
  std::vector<unsigned char> decoded(credentials.size() + 1);
  EVP_DecodeBlock(decoded.data(), reinterpret_cast<const unsigned char*>(credentials.data()),
                  static_cast<int>(credentials.size()));
  const std::string pair(decoded.begin(), std::ranges::find(decoded, 0));
  return pair.substr(pair.find(':') + 1);
}

bool is_ip_address(const std::string& host) {
  in6_addr unused{};
  return inet_pton(AF_INET, host.c_str(), &unused) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &unused) == 1;
}

}  // namespace

PageGuard::PageGuard(const Address& address, std::vector<std::string> hosts)
    : is_on_loopback_(address.is_loopback()), hosts_(std::move(hosts)) {
  if (const char* token = std::getenv("SWELL_UI_TOKEN")) token_ = token;
  if ((!is_on_loopback_ || !token_.empty()) && token_.size() < shortest_token) {
    throw UsageError(std::string(token_.empty() ? "--ui: others could reach " + address.text() +
                                                      ", and the page shows rows; "
                                                : "--ui: ") +
                     "set SWELL_UI_TOKEN to a secret of 16 characters or more");
  }
  keep_secret(token_, "***");
  hosts_.insert(hosts_.end(), {"localhost", address.host});
  if (utsname system{}; !is_on_loopback_ && uname(&system) == 0)
    hosts_.emplace_back(system.nodename);
}

// Another site can point a name of its own at this address, and its scripts could then read the
// page.
bool PageGuard::knows_host(const std::string& header) const {
  auto named = Address::parse(header);
  if (!named) named = Address::parse(header + ":80");
  if (!named) return false;
  if (is_ip_address(named->host) && (!is_on_loopback_ || named->is_loopback())) return true;
  return std::ranges::any_of(
      hosts_, [&](const std::string& host) { return equal_in_any_case(host, named->host); });
}

std::optional<Reply> PageGuard::refusal_of(const Request& request) const {
  if (!knows_host(request.host))
    return Reply{403, "this is not a name of the page's; add it with --ui-host\n"};
  if (token_.empty() || same_proof(sha256_of(token_in(request.authorization)), sha256_of(token_)))
    return std::nullopt;
  return Reply{.status = 401,
               .body = "give the token as the password, with any user name\n",
               .headers = {{"WWW-Authenticate", "Basic realm=\"Swell\", charset=\"UTF-8\""}}};
}

}  // namespace swell
