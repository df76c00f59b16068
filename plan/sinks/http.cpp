// The `http` sink.
#include "data/ascii.hpp"
#include "plan/formats/change_keys.hpp"
#include "plan/logical/kind.hpp"
#include "plan/servers/server_keys.hpp"
#include "plan/settings/environment.hpp"
#include "sink/http_sink.hpp"
#include "transport/core/secrets.hpp"

namespace swell {
namespace {

// A line end in a name or a value would start another header.
std::string read_header(const Setting& header) {
  const std::string& name = header.key();
  const std::string text = private_text(header);
  const auto is_named = [&](Text other) { return equal_in_any_case(name, other); };
  const auto is_in_own_name = [&](Text word) {
    return !std::ranges::search(name, word, {}, ascii_lower).empty();
  };
  if (std::ranges::any_of(std::array{"auth", "key", "token", "secret", "pass", "cookie", "sign"},
                          is_in_own_name)) {
    keep_secret(text, "***");
    keep_secret(text.substr(text.rfind(' ') + 1), "***");
  }
  const auto is_in_name = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           Text("!#$%&'*+-.^_`|~").find(c) != Text::npos;
  };
  if (name.empty() || !std::ranges::all_of(name, is_in_name))
    header.refuse("a header's name has no spaces, colons or other separators");
  if (std::ranges::any_of(text, [](char c) { return c >= 0 && c < ' ' && c != '\t'; }))
    header.refuse("a header's value has no line ends or other control characters");
  if (is_named("Content-Length") || is_named("Transfer-Encoding") || is_named("Content-Encoding"))
    header.refuse("the sink frames its bodies itself; leave this out");
  // libcurl takes "name;" for a header with an empty value.
  return text.empty() ? name + ";" : name + ": " + text;
}

LogicalSink read_http_sink(const Setting& sink, bool /*query_is_live*/) {
  const ServerUrl url = read_url(sink["url"]);
  const FormatKind& format = sink_text_format(sink);
  HttpSinkOptions options{{url.whole},
                          output_format(sink, format),
                          sink["rows_per_request"] ? sink["rows_per_request"].integer() : 1000,
                          read_retry(sink, url.origin)};
  bool has_type = false;
  for (const Setting& header : sink["headers"].members()) {
    options.request.headers.push_back(read_header(header));
    has_type |= equal_in_any_case(header.key(), "Content-Type");
  }
  if (!has_type)
    options.request.headers.push_back("Content-Type: " +
                                      (options.rows_per_request == 1 && format.name == "jsonl"
                                           ? "application/json"
                                           : format.media_type));
  return {.make = [options](bool) { return make_http_sink(options); },
          .blocks = true,
          .writes_text = true,
          .modules = {http_module_name},
          .changes = read_written_changes(sink)};
}

}  // namespace

SinkKind http_sink() {
  using namespace value;
  return {"http", "Posts rows to a URL",
          Keys{input_key(),
               {"url", text(), "Where to post, by HTTP or HTTPS", required},
               {"headers", map_of(text()), "The headers of each request, by name"},
               {"rows_per_request", integer(1, UINT32_MAX),
                "The most rows in a request; with 1, JSON is one object"},
               retry_key()} +
              sink_format_keys(),
          read_http_sink};
}

}  // namespace swell
