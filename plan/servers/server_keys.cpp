#include "plan/servers/server_keys.hpp"

#include "client/http/http_client.hpp"
#include "plan/settings/environment.hpp"

namespace swell {

Key retry_key() {
  return {"retry_for", value::duration(), "How long a server that is away is tried again"};
}

RetryOptions read_retry(const Setting& part, std::string server) {
  RetryOptions options{part.path(), std::move(server)};
  if (part["retry_for"]) options.limit = part["retry_for"].duration();
  return options;
}

ServerUrl read_url(const Setting& url) {
  const std::string whole = private_text(url);
  const std::optional<std::string> origin = origin_of(whole);
  if (!origin) url.refuse("expected a URL that starts with http:// or https://, and has no spaces");
  return {whole, *origin};
}

}  // namespace swell
