// Which rows an expression touches, and how it bears input that is large or hostile.

#include <random>
#include <string>

#include "data/error.hpp"
#include "data/limits.hpp"
#include "tests/catch.hpp"
#include "tests/operators/table.hpp"

namespace swell {
namespace {

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

// `pattern` once for each number below `count`, which takes the place of its #.
std::string numbered(const std::string& pattern, size_t count) {
  std::string all;
  for (size_t i = 0; i < count; ++i) {
    all += std::string(pattern).replace(pattern.find('#'), 1, std::to_string(i));
  }
  return all;
}

TEST_CASE("no error comes from a row that does not need the failing part") {
  const Table table{{"n", TypeId::int64, {"1", "9223372036854775807", std::nullopt, "2"}},
                    {"s", TypeId::string, {"1", "x", std::nullopt, "2"}}};
  const auto [expression, expected] = GENERATE(Catch::Generators::table<std::string, Lines>({
      {"n < 9 AND n + 1 > 2", {"false", "false", "null", "true"}},
      {"n > 9 OR s::int = 1", {"true", "true", "null", "false"}},
      {"n BETWEEN 0 AND 9 AND n IN (s::int, 5)", {"true", "false", "null", "true"}},
      {"CASE WHEN n < 9 THEN n * 2 ELSE -n END", {"2", "-9223372036854775807", "null", "4"}},
      {"CASE s WHEN 'x' THEN 0 WHEN (n + 0 * s::int)::text THEN n END", {"1", "0", "null", "2"}},
      {"CASE WHEN n = 0 THEN 9223372036854775807 + 1 END", {"null", "null", "null", "null"}},
      {"coalesce(nullif(n, 2), s::int + 10)", {"1", "9223372036854775807", "null", "12"}},
      {"n - 1", {"0", "9223372036854775806", "null", "1"}},
      {"regexp_matches('x', s)", {"false", "true", "null", "false"}},
  }));
  CAPTURE(expression);
  CHECK(run(map_of({expression}), table) == expected);
  for (uint32_t row = 0; row < table.batch.size(); ++row) {
    const Batch alone = table.batch.slice(row, 1);
    CHECK(run(map_of({expression}), table, &alone) == Lines{expected[row]});
  }
}

TEST_CASE("no error comes from a row that is not selected") {
  Table table{{"n", TypeId::int64, {"9223372036854775807", "1", "2", "9223372036854775807", "3"}}};
  const Batch list = table.select({1, 4});
  const Batch slice = table.batch.slice(1, 2);
  CHECK(run(map_of({"n + 1"}), table, &list) == Lines{"2", "4"});
  CHECK(run(map_of({"n + 1"}), table, &slice) == Lines{"2", "3"});
  CHECK_THROWS_AS(run(map_of({"n + 1"}), table), RowError);
}

TEST_CASE("nesting is refused past the limit") {
  const Table table = Table::counting(1);
  const auto [before, after] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"(", ")"},
      {"abs(", ")"},
      {"- ", ""},
      {"CASE WHEN true THEN ", " END"},
      {"nullif(", ", 1)"},
      {"(false OR true AND 0 = 0 + 1 * ", " IS NULL)::int"},
  }));
  const auto nest = [&, before = before, after = after](size_t depth) {
    return refusal(
        [&] { run(map_of({repeated(before, depth) + "n" + repeated(after, depth)}), table); });
  };
  CHECK(nest(max_nesting) == "accepted");
  CHECK_THAT(nest(max_nesting + 1), mentions("the limit is 128"));
  CHECK_THAT(nest(100'000), mentions("the limit is 128"));
}

TEST_CASE("a run of postfix operators cannot exhaust the stack") {
  CHECK_THAT(refusal([] { filter_of("n" + repeated(" IS NULL", 100'000)); }),
             mentions("the limit is 128"));
}

TEST_CASE("long flat expressions are not nesting", "[large]") {
  const Table table = Table::counting(300);
  CHECK(run(filter_of(numbered("n + 9900 = # OR ", 10'000) + "false"), table).size() == 100);
  CHECK(run(filter_of("n + 99900 IN (" + numbered("#, ", 100'000) + "-1)"), table).size() == 100);
  CHECK(run(map_of({"n" + repeated(" + n", 49'999)}), table).at(299) == "14950000");
  CHECK(run(map_of({"n" + repeated(" || 'a'", 10'000)}), table).at(5).size() == 10'001);
  CHECK(run(map_of({"CASE n " + numbered("WHEN # THEN -n ", 10'000) + "END"}), table).at(299) ==
        "-299");
  CHECK(run(map_of({"greatest(" + numbered("#, ", 10'000) + "n)"}), table).at(0) == "9999");
}

TEST_CASE("LIKE does not backtrack") {
  const Table table{{"s", TypeId::string, {repeated("a", 100'000)}}};
  CHECK(run(map_of({"s LIKE '" + repeated("%a_", 1'000) + "%b'"}), table) == Lines{"false"});
}

TEST_CASE("a string may reach the limit on rows, but not pass it") {
  const Table table{{"s", TypeId::string, {repeated("a", max_row_bytes / 2)}}};
  CHECK(run(map_of({"length(s || s)"}), table) == Lines{std::to_string(max_row_bytes)});
  CHECK_THROWS_WITH(run(map_of({"s || s || 'a'"}), table), mentions("limit of 16 MiB"));
  CHECK_THROWS_WITH(run(map_of({"replace(s, 'a', s)"}), table), mentions("limit of 16 MiB"));
  CHECK_THROWS_WITH(run(map_of({"s", "s AS t", "s AS u"}), table), mentions("limit of 16 MiB"));
}

TEST_CASE("rows that together make much text leave in several batches") {
  const Table table = Table::counting(40);
  const std::string long_text = repeated("a", size_t{1} << 20);
  const auto map = map_of({"n", "'" + long_text + "' || n AS s"});
  Collector output(map->bind({&table.schema, 1})[0]);
  map->on_batch(0, table.batch, output);
  CHECK(output.emitted.size() > 1);
  const Lines lines = output.lines();
  REQUIRE(lines.size() == 40);
  CHECK((lines[39] == "39," + long_text + "39"));
}

TEST_CASE("invalid UTF-8 passes through string functions whole") {
  std::mt19937 random(1);
  const std::string bytes = "a%_ \x80\xbf\xc3\xe2\xf0\xff";
  Cells s{"s", TypeId::string, {}};
  for (size_t row = 0; row < 2'000; ++row) {
    std::string text(random() % 7, ' ');
    for (char& byte : text) byte = bytes[random() % bytes.size()];
    s.values.emplace_back(text);
  }
  const std::string law = GENERATE(
      as<std::string>(), "substr(s, 1, 2) || substr(s, 3) = s", "substr(s, -length(s)) = s",
      "contains(s, trim(s))", "trim(s, s) = ''", "length(upper(lower(s))) = length(s)",
      "starts_with(s, split_part(s, '', 1))", "replace(s, s, s) = s", "(s LIKE '%_') = (s <> '')",
      "s ILIKE s IS NOT NULL", "contains(s, regexp_extract(s, '.+'))");
  CAPTURE(law);
  CHECK(run(filter_of(law), {s}).size() == s.values.size());
}

}  // namespace
}  // namespace swell
