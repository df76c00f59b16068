// What expressions mean, and how wrong ones are refused. tests/e2e compares far more with DuckDB.

#include <string>
#include <utility>
#include <vector>

#include "data/error.hpp"
#include "tests/catch.hpp"
#include "tests/operators/table.hpp"

namespace swell {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string value_of(const std::string& expression) {
  static const Table row{
      {"speed", TypeId::int64, {"7"}},
      {"most", TypeId::int64, {"9223372036854775807"}},
      {"missing", TypeId::int64, {std::nullopt}},
      {"properties.mag", TypeId::float64, {"2.5"}},
      {"Odd Name", TypeId::string, {"héllo"}},
      {"word", TypeId::string, {"a,b"}},
      {"day", TypeId::date, {"2024-01-31"}},
      {"date", TypeId::date, {"9999-12-31"}},
      {"at", TypeId::timestamp, {"2024-03-10T05:07:09.123456789Z"}},
      {"tags", TypeId::json, {"[1, 2]"}},
      {"mixed", TypeId::json, {"\"12\""}},
      {"empty", TypeId::null, {std::nullopt}},
      {"id", TypeId::int64, {"1"}},
      {"ID", TypeId::int64, {"2"}},
  };
  return run(map_of({expression}), row).at(0);
}

void check_values(const Cases& cases) {
  for (const auto& [expression, expected] : cases) {
    CAPTURE(expression);
    CHECK(value_of(expression) == expected);
  }
}

void check_refusals(const Cases& cases) {
  for (const auto& each : cases) {
    CAPTURE(each.first);
    CHECK_THAT(refusal([&] { value_of(each.first); }), mentions(each.second));
  }
}

TEST_CASE("operators bind as in SQL") {
  check_values({
      {"1 + 2 * 3 - 4 - 5", "-2"},
      {"7 / 2 * 2", "7"},
      {"-speed % 4", "-3"},
      {"2 - -1", "3"},
      {"'a' || 1 + 2", "a3"},
      {"true OR true AND false", "true"},
      {"NOT 1 = 2 AND false", "false"},
      {"NOT missing IS NULL", "false"},
      {"missing > 1 IS NULL", "true"},
      {"1 BETWEEN 0 AND 2 AND false", "false"},
      {"1 IN (1) = 2 NOT IN (2)", "false"},
      {"'1'::int + 1", "2"},
      {"-9223372036854775808", "-9223372036854775808"},
      {"1_000 + .5 + 1e-1 + 1.", "1001.6"},
      {"1 /* one */ + 2 -- two", "3"},
      {"'it''s'", "it's"},
  });
}

TEST_CASE("names match exactly, or else in any letter case") {
  check_values({
      {"SPEED", "7"},
      {"properties.mag", "2.5"},
      {"\"Properties\".`mag`", "2.5"},
      {"`odd name` || \"Odd Name\"", "héllohéllo"},
      {"id * 10 + ID", "12"},
      {"date > DATE '2024-01-01'", "true"},
  });
}

TEST_CASE("null is unknown, and so is what is not a finite number") {
  check_values({
      {"missing > 1 OR true", "true"},
      {"missing > 1 AND false", "false"},
      {"NOT missing > 1", "null"},
      {"speed NOT IN (1, NULL)", "null"},
      {"speed IN (7, NULL)", "true"},
      {"least(missing, speed, 9)", "7"},
      {"missing IS NOT DISTINCT FROM NULL", "true"},
      {"speed / 0", "null"},
      {"speed % 0", "null"},
      {"1e308 * speed", "null"},
      {"sqrt(-speed)", "null"},
      {"'inf'::double IS NULL", "true"},
  });
}

TEST_CASE("round goes by the exact value, and takes a true tie away from zero") {
  check_values({
      {"round(53.05, 1)", "53"},
      {"round(-0.125, 2)", "-0.13"},
      {"round(25.0, -1)", "30"},
      {"round(-15, -1)", "-20"},
  });
}

TEST_CASE("a column that never had a value fits any type") {
  check_values({
      {"empty + 1 > 2.5", "null"},
      {"empty + 1 > day", "null"},
      {"lower(empty) LIKE 'a%' OR empty", "null"},
      {"empty BETWEEN '2024-01-01' AND '2025-01-01'", "null"},
      {"date_trunc('day', empty) + INTERVAL '1' DAY", "null"},
      {"empty IN (empty, NULL) OR empty = empty", "null"},
      {"coalesce(empty, word)", "a,b"},
      {"coalesce(empty, least(empty, empty)) IS NULL", "true"},
  });
}

TEST_CASE("times keep their nanoseconds") {
  check_values({
      {"at + INTERVAL '1' NANOSECOND", "2024-03-10T05:07:09.12345679Z"},
      {"at - INTERVAL 1 year + INTERVAL '1.5' SECOND", "2023-03-10T05:07:10.623456789Z"},
      {"day + INTERVAL '1' MONTH", "2024-02-29T00:00:00Z"},
      {"day + INTERVAL (speed) HOURS", "2024-01-31T07:00:00Z"},
      {"day + INTERVAL '-0.5 days'", "2024-01-30T12:00:00Z"},
      {"day + 30", "2024-03-01"},
      {"day - '2023-12-31'", "31"},
      {"at::string", "2024-03-10 05:07:09.123456789"},
      {"extract(nanosecond FROM at)", "9123456789"},
      {"date_part('year', date)", "9999"},
      {"TIMESTAMP '2024-03-10T00:00:00-05:00'", "2024-03-10T05:00:00Z"},
      {"'2024-03-10 05:00'::timestamp with time zone < at", "true"},
      {"at < date AND at < '9999-12-31' AND at > DATE '0001-01-01'", "true"},
      {"date IN (at, DATE '9999-12-30')", "false"},
  });
}

TEST_CASE("json is text that can be cast") {
  check_values({
      {"tags IS NULL", "false"},
      {"tags LIKE '[1,%'", "true"},
      {"TRY_CAST(tags AS int64)", "null"},
      {"mixed = 12", "true"},
      {"mixed::string", "\"12\""},
      {"'null'::json::int64", "null"},
      {"JSON '100000000000000000000'::float64", "1e+20"},
      {"'[1,\n2]'::json", "[1, 2]"},
  });
}

TEST_CASE("a row that cannot be computed is named by expression and values") {
  const Cases cases{
      {"1 + (most + speed)", "integer overflow in 'most + speed', given 9223372036854775807 and 7"},
      {"most * 2 - most", "integer overflow in 'most * 2'"},
      {"abs(-most - 1)", "integer overflow in 'abs(-most - 1)', given -9223372036854775808"},
      {"CAST(word AS int)", "cannot be cast to int64 in 'CAST(word AS int)', given 'a,b'"},
      {"date + 1", "a date outside the years 0 to 9999 in 'date + 1', given 9999-12-31 and 1"},
      {"at + INTERVAL (most) CENTURY", "an overflow of interval in 'INTERVAL (most) CENTURY'"},
      {"at + INTERVAL 9 CENTURY", "a timestamp outside the years 1677 to 2262"},
      {"regexp_matches(word, word || '(')", "a bad pattern"},
      {"word LIKE word ESCAPE 'b'", "ends with its escape"},
  };
  for (const auto& [expression, message] : cases) {
    CAPTURE(expression);
    CHECK_THROWS_AS(value_of(expression), RowError);
    CHECK_THROWS_WITH(value_of(expression), mentions(message));
  }
}

TEST_CASE("bad syntax is refused with its position") {
  check_refusals({
      {"", "select[0]: unexpected end at character 1: expected a value"},
      {"'é' +", "unexpected end at character 6: expected a value"},
      {"(1 + 2", "unexpected end at character 7: expected ')'"},
      {"Odd Name", "unexpected 'Name' at character 5: expected an operator, AS or the end (a name"},
      {"word = 'a", "unclosed string at character 8"},
      {"1 /* 2", "unclosed comment at character 3"},
      {"speed > 1 && true", "unexpected '&&' at character 11: write AND"},
      {"1 < speed < 9", "unexpected '<' at character 11: expected AND between two comparisons"},
      {"speed IS 1", "expected NULL, TRUE, FALSE or DISTINCT FROM"},
      {"speed IN ()", "unexpected ')' at character 11: expected a value"},
      {"CASE WHEN true THEN 1", "expected WHEN, ELSE or END"},
      {"end > 1", "a column of that name goes in backticks"},
      {"5kg", "bad number '5kg' at character 1"},
      {std::string(39, '9'), "38"},
      {"speed::strng", "unknown type 'strng' at character 8: did you mean 'string'?"},
      {"speed::decimal(39, 2)", "38"},
      {"at + INTERVAL '5' MINUT", "unknown unit 'MINUT' at character 19: did you mean 'minute'?"},
      {"at + INTERVAL '1.5' HOUR", "INTERVAL '1.5 hours'"},
      {"at + INTERVAL 'soon'", "bad interval 'soon'"},
      {"1 + lenght(word)", "unknown function 'lenght' at character 5: did you mean 'length'?"},
      {"speed \x01", "unexpected '\\x01'"},
  });
}

TEST_CASE("wrong names and types are refused with a hint") {
  check_refusals({
      {"1 + sped", "select[0]: unknown column 'sped' at character 5: did you mean 'speed'?"},
      {"mag", "did you mean 'properties.mag'?"},
      {"Id", "ambiguous column 'Id' at character 1: write it exactly as 'id' or 'ID'"},
      {"word = \"abc\"", "a string goes in single quotes"},
      {"speed != nil", "unknown column 'nil' at character 10: to test for a missing value"},
      {"speed == None", "IS NOT NULL"},
      {"speed = NULL", "at character 9: write IS NULL or IS NOT NULL"},
      {"word > speed", "cannot compare 'word' (string) with 'speed' (int64) at character 8"},
      {"word < at", "timestamp_format"},
      {"extract(year FROM word)", "timestamp_format"},
      {"word + INTERVAL '1' DAY", "timestamp_format"},
      {"day > '2024-13-01'", "cannot read '2024-13-01' as date at character 7"},
      {"speed = 'fast'", "cannot read 'fast' as int64"},
      {"coalesce(speed, day)", "cannot mix 'speed' (int64) with 'day' (date)"},
      {"speed AND true", "found 'speed' (int64) at character 1: expected bool"},
      {"lower(speed)", "lower cannot take (int64) in 'lower(speed)' at character 1: expected (str"},
      {"nullif(1)", "expected nullif(a, b)"},
      {"at + 1", "a timestamp moves by an interval"},
      {"at::int64", "cannot cast 'at' (timestamp) to int64"},
      {"date_trunc('mnth', at)", "did you mean 'month'?"},
      {"date_trunc(word, at)", "must be a string in quotes"},
      {"regexp_matches(word, '(')", "a bad pattern ('missing ): (')"},
      {"word LIKE 'a' ESCAPE 'ab'", "one ASCII character"},
  });
}

}  // namespace
}  // namespace swell
