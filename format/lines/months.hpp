// Logs name their months in English, whatever the host's language.
#pragma once

#include "data/layout.hpp"

namespace swell {

// The month's number, from 1 for "Jan". 0 for anything that is not such a name.
constexpr int month_numbered(Text name) {
  constexpr Text names = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const size_t place = name.size() == 3 ? names.find(name) : names.npos;
  return place != names.npos && place % 3 == 0 ? static_cast<int>(place / 3) + 1 : 0;
}

}  // namespace swell
