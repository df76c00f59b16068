// Timestamps of nanoseconds as text, for tests that write their times out.
#pragma once

#include "data/calendar.hpp"

namespace swell {

inline std::optional<int64_t> parse_timestamp(Text text) {
  const auto moment = parse_moment(text);
  return moment ? moment->as(TypeId::timestamp) : std::nullopt;
}

inline void append_timestamp(std::string& out, int64_t ns) {
  append_moment(out, Moment::of(TypeId::timestamp, ns));
}

}  // namespace swell
