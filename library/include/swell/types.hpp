// The C++ types of a column's values.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace swell {

using Date = std::chrono::sys_days;
using Timestamp = std::chrono::sys_time<std::chrono::nanoseconds>;

// These have a namespace of their own, since programs often have types of the same names.
namespace types {

using TimestampUs = std::chrono::sys_time<std::chrono::microseconds>;
using Blob = std::vector<std::byte>;

// 12.30 is {1230, 2}.
struct Decimal {
  __int128_t unscaled = 0;
  int scale = 0;

  bool operator==(const Decimal&) const = default;
};

struct Time {
  std::chrono::nanoseconds since_midnight = {};

  bool operator==(const Time&) const = default;
};

struct Interval {
  int32_t months = 0;
  int32_t days = 0;
  std::chrono::nanoseconds rest = {};

  bool operator==(const Interval&) const = default;
};

struct Value;
struct Member;
using List = std::vector<Value>;
using Struct = std::vector<Member>;

// An item of a list or a struct. Null is std::monostate, and JSON is its text.
struct Value : std::variant<std::monostate, bool, int64_t, double, Decimal, std::string, Date,
                            Timestamp, TimestampUs, Time, Interval, Blob, List, Struct> {
  using variant::variant;
};

struct Member {
  std::string name;
  Value value;
};

// The member with exactly that name. Throws std::out_of_range.
const Value& member(const Struct& members, const std::string& name);

}  // namespace types
}  // namespace swell
