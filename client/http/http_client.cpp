#include "client/http/http_client.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "data/utf8.hpp"
#include "transport/core/module_loader.hpp"

namespace swell {

std::string HttpResponse::describe() const {
  constexpr size_t most_characters = 500;
  std::string_view words = std::string_view(body).substr(0, body.find_last_not_of(" \r\n") + 1);
  words = words.substr(0, expr::prefix_bytes(words, most_characters));
  return fmt::format("the server answered {}{}{}", status, words.empty() ? "" : ": ",
                     expr::on_one_line(words));
}

std::unique_ptr<HttpClient> make_http_client(const StopEvent& stop) {
  return load_module<HttpModule>({http_module_name, "libcurl4", "libcurl4-openssl-dev"})
      .make_client(stop);
}

std::optional<std::string> origin_of(const std::string& url) {
  static const RE2 parts(R"((?i)(https?://)(?:[^/?#\s]*@)?([^/?#@\s]+)(?:[/?#]\S*)?)");
  std::string scheme;
  std::string host;
  return RE2::FullMatch(url, parts, &scheme, &host) ? std::optional(scheme + host) : std::nullopt;
}

}  // namespace swell
