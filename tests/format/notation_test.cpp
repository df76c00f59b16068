#include <random>

#include "format/cell/short_timestamp.hpp"
#include "tests/format/reading.hpp"

namespace swell {
namespace {

// A column of these values, beside one that makes the semicolon plain to see.
Reading read_values(const std::vector<std::string>& values, const ReadOptions& options = {}) {
  std::string text = "v;\n";
  for (const std::string& value : values) text += value + ";\n";
  return read_file("in.csv", text, options);
}

using ValueCases = std::vector<std::pair<std::vector<std::string>, std::string>>;

void check_values(const ValueCases& cases, const ReadOptions& options = {}) {
  for (const auto& [values, wanted] : cases) {
    const Reading reading = read_values(values, options);
    CAPTURE(values, reading.refusal, reading.bad_row);
    CHECK(reading.schema + " " + reading.rows == "v:" + wanted);
  }
}

TEST_CASE("numbers are read in the notation that their column shows") {
  check_values({
      {{"1,5", "-2", "3,25e2"}, "float64 [1.5][-2][325]"},
      {{"1.234", "1.234,5"}, "float64 [1234][1234.5]"},
      {{"1,234", "1,234.5"}, "float64 [1234][1234.5]"},
      {{"1,234,567", "12"}, "int64 [1234567][12]"},
      {{"1\u00A0234,5", "2 000,25"}, "float64 [1234.5][2000.25]"},
      {{"1'234.5", "\u22127"}, "float64 [1234.5][-7]"},
      {{"0,123", "-0"}, "float64 [0.123][-0]"},
      {{"1,5", "2.5"}, "string [1,5][2.5]"},
      {{"12,34,567"}, "string [12,34,567]"},
      {{"555 123 456"}, "string [555 123 456]"},
      {{"1.234.567"}, "string [1.234.567]"},
      {{"007,5"}, "string [007,5]"},
      {{"yes", "no"}, "string [yes][no]"},
  });
  check("in.csv",
        GoodCase{"ip;x\n192.168.100.200;1,5\n", "ip:string x:float64", "[192.168.100.200|1.5]"});
}

TEST_CASE("a number that could be read in two ways is told of") {
  const auto [text, rows] = GENERATE(table<std::string, std::string>({
      {"a;b\n1,234;x\n", "[1.234|x]"},
      {"a;b\n1.234;x\n", "[1.234|x]"},
      {"a;b\n1.234;2,5\n", "[1234|2.5]"},
      {"a,b\n\"1,234\",2.5\n", "[1234|2.5]"},
      {"a,b\n\"1,234\",x\n", "[1,234|x]"},
      {"a,b\n\"1,5\",x\n", "[1,5|x]"},
      {"a\tb\n1,234\tx\n", "[1,234|x]"},
  }));
  const Reading reading = read_file("in.csv", text);
  CHECK(reading.rows == rows);
  CHECK_THAT(reading.warnings, mentions("the column 'a'") && mentions(R"(set "decimal")"));
  for (const DecimalMark decimal : {DecimalMark::point, DecimalMark::comma})
    CHECK_THAT(read_file("in.csv", text, {.conventions = {decimal}}).warnings,
               !mentions("its decimal mark"));
}

TEST_CASE("the query may say what the decimal mark is") {
  check_values({{{"1.234", "5"}, "int64 [1234][5]"}, {{"1,234"}, "float64 [1.234]"}},
               {.conventions = {DecimalMark::comma}});
  check_values({{{"1,234", "5"}, "int64 [1234][5]"}}, {.conventions = {DecimalMark::point}});
  check("in.csv", GoodCase{"p\n1,5\n", "p:float64", "[1.5]"},
        {.conventions = {DecimalMark::comma}});
}

TEST_CASE("a listed type takes more spellings") {
  check_values({{{"Yes", "n", "1", "OFF", "T"}, "bool [true][false][true][false][true]"}},
               {.columns = {{"v", TypeId::boolean}}});
  check_values({{{"12.0", "+3", "1 000", "100"}, "int64 [12][3][1000][100]"}},
               {.columns = {{"v", TypeId::int64}}});
  check_values({{{"3", "1,5"}, "float64 [3][1.5]"}},
               {.columns = {{"v", TypeId::float64}}, .infer = false});
  CHECK_THAT(read_values({"03/04/2024"}, {.columns = {{"v", TypeId::date}}}).bad_row,
             mentions("timestamp_format"));
}

TEST_CASE("listing a type does not make thousands of a fraction") {
  const ReadOptions integers{.columns = {{"a", TypeId::int64}}};
  CHECK_THAT(read_file("in.csv", "a,b\n12.375,1\n", integers).bad_row, mentions("'12.375'"));
  CHECK_THAT(read_file("in.jsonl", R"({"a":"12.375"})", integers).bad_row, mentions("'12.375'"));
  CHECK(read_file("in.csv", "a,b\n\"12,375\",1.125\n", integers).rows == "[12375|1.125]");

  const ReadOptions reals{.columns = {{"a", TypeId::float64}}};
  CHECK(read_file("in.csv", "a,b\n1.125,1\n\"2,5\",2\n4.75,3\n", reals).rows == "[1.125|1]");
  CHECK_THAT(read_file("in.csv", "a,b\n1.125,1\n\"2,5\",2\n", reals).warnings,
             mentions("'1.125', which is read as 1125"));
}

TEST_CASE("what is detected does not overrule a format") {
  const ReadOptions options{.columns = {{"v", TypeId::date}},
                            .conventions = {.times = {"%d/%m/%Y", {}}}};
  CHECK_THAT(read_values({"06/25/2024", "03/04/2024"}, options).bad_row, mentions("'06/25/2024'"));
  CHECK(read_values({"03/04/2024", "06/25/2024"}, options).rows == "[2024-04-03]");
}

TEST_CASE("a guess at a date or a header is told of") {
  CHECK_THAT(read_values({"03/25/2024", "03.04.2024"}).warnings,
             mentions("month first, '03.04.2024' too"));
  CHECK_THAT(read_values({"Mar 10"}, {.conventions = {.times = {"%b %d", {}}}}).warnings,
             mentions("no year"));
  for (const char* text : {"Report,,\nname,city,z\nx,a,c\n", "Ann,\nBob,15\nCy,17\n"})
    CHECK_THAT(read_file("in.csv", text).warnings, mentions("names few of the columns"));
  CHECK(read_file("in.csv", ",a\n0,x\n").warnings.empty());
}

TEST_CASE("the usual spellings of dates and times are recognised") {
  for (const char* day :
       {"2024/01/31", "2024-1-31", "31/01/2024", "1/31/2024", "31.01.2024", "31-01-2024",
        "31 Jan 2024", "31-JAN-2024", "Jan 31, 2024", "Wednesday, January 31, 2024"}) {
    check_values(
        {{{day}, "date [2024-01-31]"},
         {{day + std::string(" 17:05")}, "timestamp [2024-01-31T17:05:00Z]"},
         {{day + std::string(", 12:05:09.25 AM")}, "timestamp [2024-01-31T00:05:09.25Z]"}});
  }
  check_values({
      {{"Wed, 31 Jan 2024 10:00:00 GMT", "31/Jan/2024:03:00:00 -0700", "2024-01-31 10:00:00 UTC"},
       "timestamp " + repeat("[2024-01-31T10:00:00Z]", 3)},
      {{"03/04/2024", "25/04/2024"}, "date [2024-04-03][2024-04-25]"},
      {{"03/04/2024", "04/25/2024"}, "date [2024-03-04][2024-04-25]"},
      {{"25/04/2024", "04/25/2024"}, "string [25/04/2024][04/25/2024]"},
      {{"31/01/24"}, "string [31/01/24]"},
      {{"30 Feb 2024"}, "string [30 Feb 2024]"},
      {{"31/01/2024 10:00 EST"}, "string [31/01/2024 10:00 EST]"},
  });
  CHECK_THAT(read_values({"03/04/2024"}).warnings,
             mentions("'03/04/2024'; say which in \"timestamp_format\""));
}

TEST_CASE("the query may give a format and a zone") {
  const auto in = [](const char* format, std::optional<std::string> zone = {}) {
    return ReadOptions{.conventions = {.times = {format, zone}}};
  };
  check_values({{{"03/04/24"}, "date [2024-04-03]"},
                {{"03/04/24", "04/25/24"}, "string [03/04/24][04/25/24]"}},
               in("%d/%m/%y"));
  check_values({{{"20240310"}, "date [2024-03-10]"}, {{"7"}, "int64 [7]"}}, in("%Y%m%d"));
  check_values({{{"3.4.2024 1:02:03,5+02:00"}, "timestamp [2024-04-02T23:02:03.5Z]"}},
               in("%-d.%m.%Y %H:%M:%S,%f%z", "Asia/Tokyo"));
  check_values({{{"03/04/2024 12:00"}, "timestamp [2024-03-04T17:00:00Z]"},
                {{"2024-07-01 12:00", "2024-07-01T12:00Z", "2024-07-01"},
                 "timestamp [2024-07-01T16:00:00Z][2024-07-01T12:00:00Z][2024-07-01T04:00:00Z]"},
                {{"2024-11-03 01:30"}, "timestamp [2024-11-03T05:30:00Z]"}},
               in("%m/%d/%Y %H:%M", "America/New_York"));
  check_values({{{"7"}, "int64 [7]"}}, in("%s"));
  CHECK_THAT(read_values({"x"}, in("%d/%m/%y")).warnings, mentions("no column's values fit it"));
  for (const char* format : {"dd/MM/yyyy", "%d %Q", "%H %Z", "%d%"})
    CHECK_THROWS_AS(in(format), QueryError);
}

TEST_CASE("the query's nulls replace the usual ones, in every column") {
  const ReadOptions options{.conventions = {.nulls = {{"-", "-999"}}}};
  check_values({{{"1", "-", "-999"}, "int64 [1][~][~]"},
                {{"x", "-"}, "string [x][~]"},
                {{"1", "NA"}, "string [1][NA]"}},
               options);
  check("in.jsonl", GoodCase{R"({"a":-999,"b":"-","c":1})", "a:null b:null c:int64", "[~|~|1]"},
        options);
}

TEST_CASE("the fast path for times gives what the general reader does") {
  std::mt19937 random(1);
  ShortTimestamps times;
  int taken = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = std::string("2024-02-29T23:59:59.1234567890").substr(0, 18 + random() % 13);
    if (random() % 2 == 0) text += 'Z';
    text[random() % text.size()] = "0123456789 -:.TZ"[random() % 16];
    if (int64_t ns = 0; times.read(text, ns)) {
      ++taken;
      if (read_timestamp(text, Strictness::exact) != ns) FAIL(text);
    }
  }
  CHECK(taken > 1000);
}

}  // namespace
}  // namespace swell
