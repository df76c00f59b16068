#include "query/read/parameters.hpp"

#include <nlohmann/json.hpp>

#include "data/ascii.hpp"
#include "data/error.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "expr/parse/type_parser.hpp"
#include "format/bytes/characters.hpp"
#include "plan/settings/setting.hpp"

namespace swell {
namespace {

bool is_in_a_name(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

bool mentions_parameter(const Json& value, const std::string& name) {
  if (value.is_structured())
    return std::ranges::any_of(value,
                               [&](const Json& each) { return mentions_parameter(each, name); });
  if (!value.is_string()) return false;
  const auto& text = value.get_ref<const std::string&>();
  for (size_t at = 0; (at = text.find("$" + name, at)) != text.npos; ++at) {
    if (!is_in_a_name(text[at + 1 + name.size()])) return true;
  }
  return false;
}

}  // namespace

bool is_plain_name(Text name) { return !name.empty() && std::ranges::all_of(name, is_in_a_name); }

std::string string_literal(Text text) {
  std::string literal = "'";
  for (const char c : text) literal.append(c == '\'' ? 2 : 1, c);
  return literal + "'";
}

std::string typed_literal(Text text, const std::string& type) {
  return "CAST(" + string_literal(text) + " AS " + type + ")";
}

std::string parameter_override(const std::string& name, const std::string& literal) {
  if (!is_plain_name(name))
    throw UsageError("a parameter's name has only letters, digits and _, unlike " + quote(name));
  if (!is_utf8(literal)) throw UsageError("the parameter $" + name + " is not UTF-8");
  return "params." + name + "=" + Json(literal).dump();
}

std::string parameter_override(const std::string& argument) try {
  const size_t equals = argument.find('=');
  if (equals == argument.npos) throw QueryError("", "expected NAME=VALUE");
  const size_t colon = std::min(argument.find(':'), equals);
  const std::string name = argument.substr(0, colon);
  const std::string value = argument.substr(equals + 1);
  if (colon < equals) {
    const std::string type = argument.substr(colon + 1, equals - colon - 1);
    const bool is_string = expr::parse_type(expr::Origin("", type)) == TypeId::string;
    return parameter_override(name, is_string ? string_literal(value) : typed_literal(value, type));
  }
  const Json json = Json::parse(value, nullptr, false);
  const bool is_plain =
      (json.is_number() && parse_float64(value)) || value == "true" || value == "false";
  return parameter_override(name, is_plain ? value : string_literal(value));
} catch (const QueryError& error) {
  throw UsageError("--param " + quote(argument) + ": " + error.what());
}

void refuse_unused_parameters(const Document& query) {
  const Setting root(query);
  for (const Setting& parameter : root["params"].members()) {
    const auto uses_it = [&](const char* key) {
      return root[key] && mentions_parameter(root[key].json(), parameter.key());
    };
    if (std::ranges::none_of(std::array{"sql", "sources", "operators"}, uses_it))
      throw UsageError(query.file().string() + ": the parameter $" + parameter.key() +
                       " is given, and the query does not use it");
  }
}

}  // namespace swell
