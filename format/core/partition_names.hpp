// How a key=value folder spells its value, as Hive did and others have since.
#pragma once

#include "data/layout.hpp"

namespace swell {

inline constexpr Text null_partition = "__HIVE_DEFAULT_PARTITION__";

}  // namespace swell
