// Takes secrets out of what a page is to show.
#pragma once

#include <string>

namespace swell {

// Without values from the environment, the values of keys that are named as secrets are, HTTP
// headers, or any part of a URL but its host.
std::string redacted(std::string text);

}  // namespace swell
