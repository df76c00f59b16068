#include <random>
#include <vector>

#include "format/bytes/decompressor.hpp"
#include "format/bytes/encoding.hpp"
#include "format/csv/csv_splitter.hpp"
#include "tests/format/reading.hpp"

namespace swell {
namespace {

using namespace std::string_literals;

TEST_CASE("CSV is read by RFC 4180, with any line end") {
  const std::vector<GoodCase> cases{
      {"a,b\n1,x\n2,y\n", "a:int64 b:string", "[1|x][2|y]"},
      {"a,b\r\n1,x\r\n2,y", "a:int64 b:string", "[1|x][2|y]"},
      {"a,b\r1,x\r2,y\r", "a:int64 b:string", "[1|x][2|y]"},
      {"\xEF\xBB\xBF\"a\"\n1\n", "a:int64", "[1]"},
      {"a,b\n\"x,\r\ny\",\"\"\"z\"\"\"\n", "a:string b:string", "[x,\r\ny|\"z\"]"},
      {"a,b\n\"p\"\"q\",\"r\"\"s\"\n", "a:string b:string", "[p\"q|r\"s]"},
      {"a,b\n5\" pipe,1\n6\" pipe,2\n", "a:string b:int64", "[5\" pipe|1][6\" pipe|2]"},
      {"a, b\n1, \"x,\ny\" \n", "a:int64 b:string", "[1|x,\ny]"},
      {"\n,\n a , b \n\n 1 , x \n  \n,\n", "a:int64 b:string", "[1| x ]"},
      {"a,b,c\n\"\",,x\n", "a:string b:null c:string", "[|~|x]"},
      {"\"a;b\"\nx\n", "a;b:string", "[x]"},
      {"a,b\n", "a:null b:null", ""},
      {"", "...", ""},
      {"\xEF\xBB\xBF\n\n", "...", ""},
  };
  for (const GoodCase& wanted : cases) check("in.csv", wanted);
}

TEST_CASE("inference never changes a value") {
  const std::vector<GoodCase> cases{
      {"v\ntrue\nFALSE", "v:bool", "[true][false]"},
      {"v\n9007199254740993\n\"-4\"", "v:int64", "[9007199254740993][-4]"},
      {"v\n1\n2.5\n1e3", "v:float64", "[1][2.5][1000]"},
      {"v\n9007199254740993\n2.5", "v:decimal(38,1)", "[9007199254740993.0][2.5]"},
      {"v\n0.30000000000000004\n1234567890123.25", "v:float64",
       "[0.30000000000000004][1234567890123.25]"},
      {"v\n12345678901234567.89\n-1", "v:decimal(38,2)", "[12345678901234567.89][-1.00]"},
      {"v\n9007199254740993\n2.5e3", "v:string", "[9007199254740993][2.5e3]"},
      {"v\n2024-03-10 05:00\n9999-12-31", "v:timestamp_us",
       "[2024-03-10T05:00:00Z][9999-12-31T00:00:00Z]"},
      {"v\n2024-03-10 05:00:00.000000001\n9999-12-31", "v:string",
       "[2024-03-10 05:00:00.000000001][9999-12-31]"},
      {"v\n9223372036854775808", "v:string", "[9223372036854775808]"},
      {"v\n02134\n90210", "v:string", "[02134][90210]"},
      {"v\n+14155550100", "v:string", "[+14155550100]"},
      {"v\n0\n0.5\n-0.25", "v:float64", "[0][0.5][-0.25]"},
      {"v\nnan\n1e999", "v:string", "[nan][1e999]"},
      {"v\n2024-03-10\n9999-12-31", "v:date", "[2024-03-10][9999-12-31]"},
      {"v\n2024-03-10\n2024-03-10 00:00-05:00", "v:timestamp",
       "[2024-03-10T00:00:00Z][2024-03-10T05:00:00Z]"},
      {"v\n03/04/2024", "v:string", "[03/04/2024]"},
      {"v\nNA\nN/A\nNULL\nnull\n\\N\n\"\"\n3", "v:int64", "[~][~][~][~][~][~][3]"},
      {"v\nNA\nDE", "v:string", "[NA][DE]"},
      {"v\nNA", "v:null", "[~]"},
  };
  for (const GoodCase& wanted : cases) check("in.csv", wanted);
}

TEST_CASE("a stray value that makes text of numbers is pointed out") {
  CHECK_THAT(read_file("in.csv", "n\n1\n2\nTotal\n").warnings,
             mentions("'n' is mostly numbers, but is read as text because of 'Total'"));
  CHECK(read_file("in.csv", "zip,name\n02134,a\n90210,b\n90211,7\n").warnings.empty());
}

TEST_CASE("a listed type converts what it can") {
  const ReadOptions options{
      .name = "in", .columns = {{"c", TypeId::json}, {"a", TypeId::int64}, {"b", TypeId::string}}};
  check("in.csv",
        GoodCase{"a,b,c,d\n007,1,\"[1,\n2]\",1\n", "a:int64 b:string c:json d:int64",
                 "[7|1|[1, 2]|1]"},
        options);
  check("in.csv",
        BadCase{"a,b,c\n1,x,1\n1.5,y,2\n", "[1|x|1]",
                "in.csv, line 3: column 'a': '1.5' does not fit the type int64; to accept it, set "
                R"("columns": {"a": "float64"})"},
        options);
  check("in.csv", BadCase{"a,b,c\n1,x,\"1,2\"\n", "", R"({"c": "string"})"}, options);
  CHECK_THAT(read_file("in.csv", "speed\n1\n", {.columns = {{"sped", TypeId::int64}}}).refusal,
             mentions("in.columns: ") && mentions("no column 'sped'; did you mean 'speed'?"));
}

TEST_CASE("a complete list of columns picks them from the header") {
  const ReadOptions options{
      .name = "in", .columns = {{"c", TypeId::string}, {"a", TypeId::int64}}, .infer = false};
  const Reading reading = read_file("in.csv", "a,b,c\n1,2,3\n", options);
  CHECK(reading.schema == "c:string a:int64");
  CHECK(reading.rows == "[3|1]");
  CHECK_THAT(reading.warnings, mentions("the column 'b' is not in \"columns\""));
  CHECK_THAT(read_file("in.csv", "a,b\n1,2\n", options).refusal, mentions("no column 'c'"));
}

TEST_CASE("a bad row of CSV comes after the rows before it") {
  const std::vector<BadCase> cases{
      {"a,b\n1,2\n3\n4,5\n", "[1|2]", "line 3: the row has 1 cell and the header has 2: '3'"},
      {"a,b\r\n\"x\r\ny\",2\r\n\r\n3,4,5\r\n", "[x\r\ny|2]", "line 5: the row has 3 cells"},
      {"Towns\na,b\nx,y\n", "", "is there a title above the header"},
      {"a,b\n1,2\n3,4,\n", "[1|2]", "line 3: the row has 3 cells"},
      {"a,b\nx,1\n\"y,2\nz,3\n", "[x|1]", "line 3: cell 1 opens a quote that is never closed"},
      {"a,b\n1,\"x\"y\"\n", "", "line 2: cell 2 goes on after its closing quote"},
      {"\uFEFFa,b\n1,é\n2,K\xF6ln\n", "[1|é]", "line 3: column 'b': 'K\\xf6ln' is not UTF-8"},
      {"a\nx\n" + repeat("y,", max_columns), "[x]", "the limit of 4096 columns"},
      {"a,b\nx,1\ny,\"" + std::string(max_row_bytes, '\n'), "[x|1]",
       "line 3: the row is longer than the limit of 16 MiB; is a quote never closed?"},
  };
  for (const BadCase& wanted : cases) check("in.csv", wanted);
}

TEST_CASE("if the first row is bad, no name is refused before that is reported") {
  CHECK(read_file("in.csv", "Towns\na,b\nx,y\n").schema == "Towns:null...");
}

TEST_CASE("a form that is not read is refused by name") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"PK\x03\x04", "workbook"},
      {"\xFD\x37zXZ\0"s, "xz"},
      {"k,2024\nx,1\n", "the first row looks like data"},
      {"0,1\n5,7\n", R"(set "header")"},
      {"{\"a\":1}\n", "looks like JSON"},
      {repeat("y,", max_columns), "the limit of 4096 columns"},
  };
  for (const auto& [text, message] : cases) {
    CHECK_THAT(read_file("in.csv", text).refusal, mentions("in.csv: ") && mentions(message));
  }
  check("in.csv", GoodCase{"k,2024\nx,1\n", "k:string 2024:int64", "[x|1]"},
        {.columns = {{"2024", TypeId::int64}}});
}

// Each row with its line, when the bytes arrive `step` at a time.
std::string split(std::string_view text, size_t step) {
  CsvSplitter splitter(CsvDialect{});
  std::string rows;
  for (size_t begin = 0, end = 0; begin < text.size();) {
    if (const auto row = splitter.next(text.substr(begin, end - begin), end >= text.size())) {
      rows += std::to_string(splitter.line()) + "<" + std::string(row->text) + ">";
      begin += row->bytes;
    } else {
      end += step;
    }
  }
  return rows;
}

TEST_CASE("rows do not depend on how the bytes arrive") {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    while (text.size() < 60) text += "\"\",,\r\n xxxx"[random() % 11];
    CAPTURE(seed, text);
    REQUIRE(split(text, 1 + seed % 9) == split(text, text.size()));
  }
}

TEST_CASE("a packed format is not told from half of its magic number") {
  for (const char* start : {"", "\x1F", "PK\x03", "BZh1"}) CHECK(may_begin_magic(start));
  CHECK_FALSE(may_begin_magic("a\n"));
}

TEST_CASE("text is decoded alike however its bytes are cut") {
  using namespace std::string_literals;
  const auto [stated, bytes, text] =
      GENERATE(table<std::optional<std::string>, std::string, std::string>({
          {{}, "\xEF\xBB\xBFK\xC3\xB6ln", "K\u00F6ln"},
          {{}, "to K\xC3\xB6ln \xF0\x9F\x98\x80", "to K\u00F6ln \U0001F600"},
          {{}, "to K\xF6ln, Spa\xDF\x85", "to K\u00F6ln, Spa\u00DF\u2026"},
          {{}, "\xFF\xFEK\0\xF6\0"s, "K\u00F6"},
          {{}, "\0K\0\xF6\0"s, "K\u00F6\xFF"},
          {"windows-1255", "\xE0\xE1", "\u05D0\u05D1"},
          {"UCS-2LE", "x\0\0\xD8y\0"s, "x\xFFy"},
          {"Shift_JIS", "\\~\x93\x8C", "\\~\u6771"},
      }));
  for (size_t piece = 1; piece <= bytes.size(); ++piece) {
    TextDecoder decoder(stated, [](std::string_view) { return true; });
    std::string decoded;
    for (size_t at = 0; at < bytes.size(); at += piece)
      decoded += decoder.decode(std::string_view(bytes).substr(at, piece), false);
    CHECK((decoded += decoder.decode({}, true)) == text);
  }
}

}  // namespace
}  // namespace swell
