// The `http` source.
#include "format/cell/bad_rows.hpp"
#include "plan/formats/reading_keys.hpp"
#include "plan/logical/kind.hpp"
#include "plan/settings/environment.hpp"
#include "plan/settings/files.hpp"
#include "source/http/http_source.hpp"
#include "transport/core/secrets.hpp"

namespace swell {
namespace {

std::string read_token(const Setting& source, const Address& address) {
  if (!source["token"] && !address.is_loopback())
    source["token"].refuse("this key is required, since anyone who can reach " + address.text() +
                           " could post rows");
  if (!source["token"]) return "";
  const std::string token = private_text(source["token"]);
  keep_secret(token, "***");
  if (token.empty() || !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
    source["token"].refuse("expected printable ASCII with no spaces, as a header can bear it");
  return token;
}

std::string read_pem(const Setting& file) try {
  return file ? read_small_file(file.file()) : "";
} catch (const UsageError& error) {
  throw QueryError("tls." + file.key(), error.what());
}

LogicalSource read_http_source(const Setting& source, const NodeOptions& node) {
  PostServerOptions server{source["listen"].address()};
  server.token = read_token(source, server.address);
  // The files are on the source's own node.
  const auto make = [server, tls = source["tls"]](ReadOptions read) {
    PostServerOptions own = server;
    if (tls) own.tls = {read_pem(tls["ca"]), read_pem(tls["certificate"]), read_pem(tls["key"])};
    return make_http_source(own, std::move(read));
  };
  LogicalSource made = read_connector_source(
      source, {.live = true, .skips_bad_rows = false, .takes_only_text = true}, node.batch_rows,
      make);
  made.errors = BadRows::schema();
  return made;
}

}  // namespace

SourceKind http_source() {
  using namespace value;
  const ValueType tls = object({{"certificate", path(), "With any chain after it", required},
                                {"key", path(), "Its private key", required},
                                {"ca", path(), "Each client needs a certificate from it"}});
  return {
      "http", "Takes rows from HTTP POSTs",
      Keys{{"listen", address(), "Where to listen", required},
           {"token", text(), "The bearer token that each request must have; required off loopback"},
           {"tls", tls, "PEM files, for HTTPS"}} +
          reading_keys(),
      read_http_source};
}

}  // namespace swell
