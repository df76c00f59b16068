// How text is written as a JSON string, for output and for messages that quote a query.
#pragma once

#include <string>
#include <string_view>

namespace swell {

// `text` is UTF-8. Adds the quotes, and escapes only what JSON requires.
void append_json_string(std::string& out, std::string_view text);

}  // namespace swell
