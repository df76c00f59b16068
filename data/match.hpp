// Visits a variant with one function for each alternative, so that a new alternative does not
// compile until every visit handles it.
#pragma once

#include <utility>
#include <variant>

namespace swell {

template <class... Cases>
struct Overloads : Cases... {
  using Cases::operator()...;
};

template <class Variant, class... Cases>
decltype(auto) match(Variant&& variant, Cases... cases) {
  return std::visit(Overloads<Cases...>{cases...}, std::forward<Variant>(variant));
}

}  // namespace swell
