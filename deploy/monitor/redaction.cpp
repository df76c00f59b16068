#include "deploy/monitor/redaction.hpp"

#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "expr/parse/lexer.hpp"

namespace swell {
namespace {

bool names_a_secret(const std::string& key) {
  static const RE2 words(
      R"((?i)pass(word|wd|phrase)|secret|token|authorization|api.?key|jaas|key\.pem|user.info|oauthbearer|headers)");
  return RE2::PartialMatch(key, words);
}

// False if it is no URL.
bool cut_to_host(std::string& url) {
  static const RE2 parts(R"((?is)^\s*(https?://)(?:[^/?#]*@)?([^/?#]*)(?:([/?#]).*)?$)");
  return RE2::Replace(&url, parts, R"(\1\2\3)");
}

void redact_keys(Json& json, const std::string& path) {
  if (names_a_secret(path)) {
    json = "***";
  } else if (json.is_string()) {
    cut_to_host(json.get_ref<std::string&>());
  } else if (json.is_structured()) {
    for (const auto& [key, value] : json.items())
      redact_keys(value, fmt::format("{}.{}", path, key));
  }
}

std::string redacted_graph(Json query) {
  for (const char* section : {"sources", "operators", "sinks"}) {
    if (!query.contains(section)) continue;
    for (Json& part : query[section]) redact_keys(part, "");
  }
  return query.dump(2, ' ', false, Json::error_handler_t::replace);
}

// The space between two tokens. A comment may be an option that is out of use.
std::string without_comments(Text gap) {
  if (gap.find_first_not_of(" \t\r\n") == gap.npos) return std::string(gap);
  const size_t line = gap.rfind('\n');
  if (line == gap.npos) return " ";
  return std::string(gap.substr(line, gap.find_first_not_of(" \t", line + 1) - line));
}

std::string redacted_script(const std::string& sql) {
  const auto script = expr::Origin::of_script("", sql);
  expr::Lexer lexer(script);
  std::string shown;
  std::string key;       // The current option's key, as far as it has been read.
  int depth = 0;         // The depth of brackets within WITH (...).
  int secret_depth = 0;  // The depth of the value that is being left out, or 0.
  for (expr::Token last, token = lexer.next(); token.kind != expr::Token::Kind::end;
       last = std::exchange(token, lexer.next())) {
    const bool opens = token.is("(") || token.is("{") || token.is("[");
    const bool closes = token.is(")") || token.is("}") || token.is("]");
    if (depth == secret_depth && (closes || token.is(","))) secret_depth = 0;
    if (depth > 0 || last.is("with")) depth += int{opens} - int{closes};
    if (secret_depth > 0) continue;

    if (!shown.empty()) shown += without_comments(Text(last.text.end(), token.text.begin()));
    std::string url = token.value;
    shown += depth > 0 && cut_to_host(url) ? fmt::format("'{}'", url) : std::string(token.text);
    key += token.value;
    if (opens || token.is(",")) key.clear();
    if (depth > 0 && (token.is("=") || token.is(":") || token.is(":=") || token.is("=>")) &&
        names_a_secret(key)) {
      secret_depth = depth;
      shown += " '***'";
    }
  }
  return shown;
}

}  // namespace

std::string redacted_text(const LogicalPlan& plan) {
  const Json document = Json::parse(plan.text, nullptr, false);
  if (!document.is_object()) return "";
  return plan.is_script ? redacted_script(document.value("sql", "")) : redacted_graph(document);
}

}  // namespace swell
