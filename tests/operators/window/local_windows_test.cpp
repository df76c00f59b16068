#include "operators/window/local_windows.hpp"

#include "data/spelling.hpp"
#include "tests/catch.hpp"
#include "tests/timestamps.hpp"

namespace swell {
namespace {

constexpr int64_t minute = 60 * ns_per_second;

std::string window_at(const std::string& zone, int64_t size, const char* time) {
  const LocalWindows windows(zone, size);
  std::string text;
  append_timestamp(text, windows.start_at(*parse_timestamp(time)));
  append_timestamp(text += " ", windows.end_at(*parse_timestamp(time)));
  return text;
}

TEST_CASE("a local day lasts from midnight to midnight, however the clock changes") {
  CHECK(window_at("America/New_York", ns_per_day, "2024-03-10T12:00Z") ==
        "2024-03-10T05:00:00Z 2024-03-11T04:00:00Z");
  CHECK(window_at("America/New_York", ns_per_day, "2024-11-03T04:30Z") ==
        "2024-11-03T04:00:00Z 2024-11-04T05:00:00Z");
  // Midnight is skipped, and then repeated.
  CHECK(window_at("America/Havana", ns_per_day, "2024-03-10T12:00Z") ==
        "2024-03-10T05:00:00Z 2024-03-11T04:00:00Z");
  CHECK(window_at("America/Havana", ns_per_day, "2024-11-03T12:00Z") ==
        "2024-11-03T04:00:00Z 2024-11-04T05:00:00Z");
}

TEST_CASE("an hour that is repeated is two windows") {
  CHECK(window_at("America/New_York", 60 * minute, "2024-11-03T05:30Z") ==
        "2024-11-03T05:00:00Z 2024-11-03T06:00:00Z");
  CHECK(window_at("America/New_York", 60 * minute, "2024-11-03T06:30Z") ==
        "2024-11-03T06:00:00Z 2024-11-03T07:00:00Z");
}

TEST_CASE("local windows follow each other with no gap or overlap") {
  const std::string zone =
      GENERATE("America/Havana", "Australia/Lord_Howe", "Pacific/Apia", "America/Sao_Paulo");
  const int64_t size = minute * GENERATE(45, 60, 120, 1440, 7 * 1440, 100 * 1440);
  CAPTURE(zone, size);
  const LocalWindows windows(zone, size);
  EventTime start = windows.start_at(*parse_timestamp("2011-01-01"));
  while (start < *parse_timestamp("2012-02-01")) {
    const EventTime end = windows.end_at(start);
    REQUIRE((end > start && windows.start_at(end - 1) == start && windows.end_at(end - 1) == end &&
             windows.start_at(end) == end));
    start = end;
  }
}

}  // namespace
}  // namespace swell
