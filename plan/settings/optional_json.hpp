// A figure that may be unknown, as JSON.
#pragma once

#include <optional>

#include <nlohmann/json.hpp>

#include "plan/settings/document.hpp"

namespace swell {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace swell
