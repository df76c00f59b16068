#include "data/spelling.hpp"

#include "data/suggestion.hpp"
#include "tests/catch.hpp"
#include "tests/timestamps.hpp"

namespace swell {
namespace {

std::string as_utc(std::string_view text) {
  std::string out;
  if (const auto ns = parse_timestamp(text)) append_timestamp(out, *ns);
  return out;
}

TEST_CASE("times are read in ISO 8601 and written in UTC") {
  CHECK(as_utc("2024-03-10T00:00:00-05:00") == "2024-03-10T05:00:00Z");
  CHECK(as_utc("2024-03-10 05:00:00.250Z") == "2024-03-10T05:00:00.25Z");
  CHECK(as_utc("2024-03-10T05:30+0530") == "2024-03-10T00:00:00Z");
  CHECK(as_utc("2024-02-29") == "2024-02-29T00:00:00Z");
  CHECK(as_utc("1969-12-31T23:59:59.999999999") == "1969-12-31T23:59:59.999999999Z");
}

TEST_CASE("a time that would change is not read") {
  for (const char* text : {"2023-02-29", "2024-03-10T24:00", "9999-12-31", "2024-03-10T05",
                           "2024-03-10T05:00:00.0000000001", "2024-03-10T05:00:00 ", ""}) {
    CAPTURE(text);
    CHECK_FALSE(parse_timestamp(text));
  }
}

TEST_CASE("numbers are read whole and written short") {
  CHECK(parse_int64("+7") == 7);
  CHECK_FALSE(parse_int64("+-7"));
  CHECK_FALSE(parse_int64("9223372036854775808"));
  CHECK_FALSE(parse_float64("nan"));
  CHECK_FALSE(parse_float64("1e999"));
  std::string out;
  for (const double value : {0.1, 100000.0, 1e300}) append_float64(out += ' ', value);
  CHECK(out == " 0.1 100000 1e+300");
}

TEST_CASE("the nearest name is suggested, or else all are listed") {
  const std::vector<std::string> names{"speed", "Flight Date"};
  CHECK(suggest("sepd", names) == "expected one of 'speed', 'Flight Date'");
  CHECK(suggest("sped", names) == "did you mean 'speed'?");
  CHECK(suggest("date", names) == "did you mean 'Flight Date'?");
  CHECK(quote("a\x1b\xff\n") == "'a\\x1b\\xff\\n'");
}

}  // namespace
}  // namespace swell
