#include "deploy/monitor/redaction.hpp"

#include <re2/re2.h>

#include "transport/core/secrets.hpp"

namespace swell {

std::string redacted(std::string text) {
  static const std::string string = R"re('(?:[^']|'')*'|"(?:[^"\\]|\\.)*")re";
  static const RE2 headers(R"re((?i)(\bheaders["']?\s*[=:]\s*)\{(?:)re" + string +
                           R"re(|[^"'}])*\})re");
  static const RE2 secret_key(
      R"re((?i)((?:pass(?:word|wd|phrase)|secret|token|authorization|api[-_.]?key|jaas|key\.pem|user[._]info|\bheaders))re"
      R"re([\w.\-"]*['"]?\s*[=:]\s*)(?:)re" +
      string + R"re(|[^\s,)}]+))re");
  static const RE2 url(R"re((?i)\b(https?://)(?:[^/\s'"]*@)?([^/\s'"?#]+)(?:([/?#])[^\s'"]*)?)re");
  text = concealed(std::move(text));
  RE2::GlobalReplace(&text, headers, R"(\1"***")");
  RE2::GlobalReplace(&text, secret_key, R"(\1"***")");
  RE2::GlobalReplace(&text, url, R"(\1\2\3)");
  return text;
}

}  // namespace swell
