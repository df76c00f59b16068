// Who may see the page.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deploy/monitor/http_server.hpp"
#include "transport/net/address.hpp"

namespace swell {

class PageGuard {
 public:
  // The token is SWELL_UI_TOKEN. `hosts` are further names by which browsers may call. Throws
  // UsageError if the address is not on loopback and there is no token.
  PageGuard(const Address& address, std::vector<std::string> hosts);

  // Nothing if the request may be answered.
  std::optional<Reply> refusal_of(const Request& request) const;

 private:
  bool knows_host(const std::string& header) const;

  bool is_on_loopback_;
  std::vector<std::string> hosts_;
  std::string token_;
};

}  // namespace swell
