// The names that a query gives to its parts, streams and nodes.
#pragma once

#include <algorithm>
#include <string>

#include "data/suggestion.hpp"
#include "plan/settings/setting.hpp"

namespace swell {

// Refuses a name that a stream, a part or a node cannot have.
inline void check_name(const Setting& place, const std::string& name) {
  const auto is_banned = [](unsigned char c) { return c == '.' || c < ' ' || c == 0x7f; };
  if (name.empty() || std::ranges::any_of(name, is_banned)) {
    place.refuse("found the name " + quote(name) +
                 ", expected one that is not empty and holds no dot or control character");
  }
}

}  // namespace swell
