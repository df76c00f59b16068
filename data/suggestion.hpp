// Words for error messages about names and values that the user wrote.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace swell {

// In single quotes, cut short if long, and with control characters and invalid UTF-8 escaped.
std::string quote(std::string_view text);

// "did you mean 'speed'?" if one of `valid` is near `name`; else "expected one of 'a', 'b'".
std::string suggest(std::string_view name, std::span<const std::string> valid);

}  // namespace swell
