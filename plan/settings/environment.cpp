#include "plan/settings/environment.hpp"

#include <cstdlib>

#include "data/layout.hpp"
#include "data/suggestion.hpp"
#include "transport/core/secrets.hpp"

namespace swell {

std::string expanded(const Setting& option) {
  std::string text = option.text();
  for (size_t at = 0; (at = text.find("${", at)) != text.npos;) {
    if (at > 0 && text[at - 1] == '$') {
      text.erase(at++, 1);
      continue;
    }
    const size_t end = text.find('}', at);
    if (end == text.npos)
      option.refuse("${ has no }; for the two characters themselves, write $${");
    const std::string name = text.substr(at + 2, end - at - 2);
    const char* value = std::getenv(name.c_str());
    if (!value) option.refuse("the environment variable " + quote(name) + " is not set");
    keep_secret(value, "${" + name + "}");
    // A message may show only the start of a value, or show it with escapes.
    const std::string quoted = quote(value);
    keep_secret(quoted, "'${" + name + "}'");
    text.replace(at, end + 1 - at, value);
    at += Text(value).size();
  }
  if (text != option.text() && option.text().find("$${") == text.npos)
    keep_secret(quote(text), quote(option.text()));
  return text;
}

}  // namespace swell
