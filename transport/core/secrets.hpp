// Values from the environment, which no message, plan or figure may show.
#pragma once

#include <string>

namespace swell {

// For the rest of the process, concealed() puts `shown` in the place of `value`.
void keep_secret(const std::string& value, const std::string& shown);
// A short value is left alone within a longer word or number, which it cannot be told from.
std::string concealed(std::string text);

}  // namespace swell
