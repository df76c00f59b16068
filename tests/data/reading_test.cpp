#include "data/reading.hpp"

#include "data/spelling.hpp"
#include "tests/catch.hpp"

namespace swell {
namespace {

// What each strictness reads: exact, convert and cast, with ~ for a refusal.
template <class Read>
std::string by_strictness(Read read) {
  std::string results;
  for (const auto strictness : {Strictness::exact, Strictness::convert, Strictness::cast}) {
    const auto value = read(strictness);
    results += (results.empty() ? "" : " ") + (value ? std::to_string(*value) : "~");
  }
  return results;
}

TEST_CASE("each strictness takes its own spellings") {
  const auto boolean = [](const char* text) {
    return by_strictness([=](Strictness strictness) { return read_bool(text, strictness); });
  };
  CHECK(boolean("TRUE") == "1 1 1");
  CHECK(boolean("No") == "~ 0 0");
  CHECK(boolean("on") == "~ 1 ~");

  const auto integer = [](const char* text) {
    return by_strictness([=](Strictness strictness) { return read_int64(text, strictness); });
  };
  CHECK(integer("-12") == "-12 -12 -12");
  CHECK(integer("007") == "~ 7 7");
  CHECK(integer("7.0") == "~ 7 7");
  CHECK(integer("2.5") == "~ ~ 3");
  CHECK(integer("1'200") == "1200 1200 ~");
  CHECK(integer("1 200") == "~ 1200 ~");
  CHECK(integer(" 0x1_0 ") == "~ ~ 16");

  const auto date = [](const char* text) {
    return by_strictness([=](Strictness strictness) { return read_date(text, strictness); });
  };
  CHECK(date("1970/1/3") == "2 2 2");
  CHECK(date("3 Jan 1970") == "2 2 ~");
  CHECK(date("1970-01-03 5:07") == "~ ~ 2");
}

TEST_CASE("an inferred float64 does not round an integer") {
  CHECK_FALSE(read_float64("9007199254740993", Strictness::exact));
  CHECK(read_float64("9007199254740993", Strictness::convert) == 0x1p53);
  CHECK(read_float64("1.234,5", Strictness::exact, DecimalMark::comma) == 1234.5);
}

}  // namespace
}  // namespace swell
