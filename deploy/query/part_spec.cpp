#include "deploy/query/part_spec.hpp"

#include <algorithm>

#include "data/suggestion.hpp"

namespace swell {

void check_name(const Setting& place, const std::string& name) {
  const auto is_banned = [](unsigned char c) { return c == '.' || c < ' ' || c == 0x7f; };
  if (name.empty() || std::ranges::any_of(name, is_banned)) {
    place.refuse("found the name " + quote(name) +
                 ", expected one that is not empty and holds no dot or control character");
  }
}

}  // namespace swell
