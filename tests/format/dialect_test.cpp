#include "tests/format/reading.hpp"

namespace swell {
namespace {

using namespace std::string_literals;

TEST_CASE("a table reads the same however it was saved") {
  const std::string text =
      GENERATE(as<std::string>(), "town;n\nKöln;1,5\nOslo;2\n", "town\tn\nKöln\t1.5\nOslo\t2\n",
               "town|n\r\nKöln|1.5\r\nOslo|2", "\"town\";\"n\"\r\"Köln\";\"1,5\"\r\"Oslo\";\"2\"\r",
               "town, n\nKöln, 1.5\nOslo, 2\n", "town,n\r\r\nKöln,1.5\r\r\nOslo,2\r\r\n",
               "town,n\nK\xF6ln,1.5\nOslo,2\n", "sep=:\ntown:n\nKöln:1.5\nOslo:2\n",
               "Towns\ntown,n\nKöln,1.5\nOslo,2\n", "Towns, by size\n\ntown;n\nKöln;1,5\nOslo;2\n",
               "Towns,\n,\ntown,n\nKöln,1.5\n,\nOslo,2\n,\n",
               "Made by,Tool\nOn,2024-03-10\n\ntown,n\nKöln,1.5\nOslo,2\n",
               "# a remark\n# and another\ntown\tn\nKöln\t1.5\nOslo\t2\n",
               ",,,\n,town,n,\n,Köln,1.5,\n,Oslo,2,\n", "town,n,\nKöln,1.5\nOslo,2\n",
               "town,n\nKöln,1.5,\nOslo,2,\n");
  check("in.csv", GoodCase{text, "town:string n:float64", "[Köln|1.5][Oslo|2]"});
}

TEST_CASE("a character that only looks like the delimiter is not taken for it") {
  const std::vector<GoodCase> cases{
      {"item;price, net\ntea;1,5\n", "item:string price, net:float64", "[tea|1.5]"},
      {"id,tags\n1,a|b|c\n2,d|e|f\n", "id:int64 tags:string", "[1|a|b|c][2|d|e|f]"},
      {"a,b,c;d\n1,2,x;y\n", "a:int64 b:int64 c;d:string", "[1|2|x;y]"},
      {"name;note\nx;a, b, c\ny;d\n", "name:string note:string", "[x|a, b, c][y|d]"},
      {"a;b\n\"x;\ny\";5\" pipe,\"\n", "a:string b:string", "[x;\ny|5\" pipe,\"]"},
      {"path\na;b\nc;d\n", "path:string", "[a;b][c;d]"},
  };
  for (const GoodCase& wanted : cases) check("in.csv", wanted);
}

TEST_CASE("every column gets a name of its own") {
  const std::vector<GoodCase> cases{
      {"a,a,a_2,a\n1,2,3,4\n", "a:int64 a_3:int64 a_2:int64 a_4:int64", "[1|2|3|4]"},
      {",x\n0,y\n", "column1:int64 x:string", "[0|y]"},
      {",column1\n0,y\n", "column1_2:int64 column1:string", "[0|y]"},
      {"tea,1.5\nrye,2\n", "column1:string column2:float64", "[tea|1.5][rye|2]"},
      {"1;2,5\n", "column1:int64 column2:float64", "[1|2.5]"},
      {"Title\n\nx,1\ny,2\n", "column1:string column2:int64", "[x|1][y|2]"},
  };
  for (const GoodCase& wanted : cases) check("in.csv", wanted);
}

TEST_CASE("a guess that could cost a value is told, with the setting that settles it") {
  const auto [text, words] = GENERATE(table<std::string, std::string>({
      {"Towns\n\na,b\n1,2\n",
       R"('Towns' and any other lines above it are left out; to confirm that, set "skip_lines": 2)"},
      {"x,1\ny,2\n", R"(set "header")"},
      {"a\nK\xF6ln\n", R"(Windows-1252; to say what it is, set "encoding")"},
      {"Towns\na;b\nx;y\n", "is read as one column"},
      {"a,a\nx,y\n", "is called 'a_2'"},
      {"k,n\nx,1\nTotal,1\n", "the last row seems to be a total"},
  }));
  const std::string warnings = read_file("in.csv", text).warnings;
  CHECK_THAT(warnings, mentions(words));
  CHECK(std::ranges::count(warnings, '\n') == 1);
}

TEST_CASE("the query overrides what would be detected") {
  const std::vector<Field> listed{{"k", TypeId::string}, {"n", TypeId::int64}};
  const std::vector<std::pair<ReadOptions, GoodCase>> cases{
      {{.format = make_csv_format({.delimiter = ","})}, {"a;b\n1;2\n", "a;b:string", "[1;2]"}},
      {{.format = make_csv_format({.delimiter = ","})},
       {"a, b\nx, y\n", "a:string b:string", "[x| y]"}},
      {{.format = make_csv_format({.delimiter = ", "})},
       {"a,b\nx, y\n", "a:string b:string", "[x|y]"}},
      {{.format = make_csv_format({.delimiter = " "})},
       {"a b c\n\"x y\"  z\n", "a:string b:null c:string", "[x y|~|z]"}},
      {{.format = make_csv_format({.header = true})}, {"1,2\n3,4\n", "1:int64 2:int64", "[3|4]"}},
      {{.format = make_csv_format({.header = false})},
       {"x,y\n", "column1:string column2:string", "[x|y]"}},
      {{.format = make_csv_format({.header = false}), .columns = listed},
       {"7;8\n", "k:string n:int64", "[7|8]"}},
      {{.columns = listed}, {"Title\nN;K\n1;2\n", "n:int64 k:string", "[1|2]"}},
      {{.skip_lines = 2}, {"\"open\r\nx,y\na|b\nc|d", "a:string b:string", "[c|d]"}},
      {{.format = make_csv_format({.pad_short_rows = true})},
       {"a,b\n1,2\n3\n", "a:int64 b:int64", "[1|2][3|~]"}},
      {{.encoding = "koi8-r"}, {"a\n\xC4\xC1\n", "a:string", "[да]"}},
      {{.encoding = "latin-1"}, {"a\né\n", "a:string", "[Ã©]"}},
  };
  for (const auto& [options, wanted] : cases) {
    check("in.csv", wanted, options);
    CHECK_THAT(read_file("in.csv", wanted.text, options).warnings, !mentions("set \"header\""));
  }
  check("in.csv", BadCase{"a\nK\xF6ln\n", "", "is not utf-8"}, {.encoding = "utf-8"});
  check("in.csv", BadCase{"Title\n\na,b\n1,2\n", "", "line 3"}, {.skip_lines = 0});
  CHECK_THAT(read_file("in.csv", "1,2,3\n",
                       {.format = make_csv_format({.header = false}), .columns = listed})
                 .refusal,
             mentions("the rows have 3 cells, and this lists 2"));
}

TEST_CASE("wide text that is broken makes a bad row") {
  const std::string start =
      "\xFF\xFE"
      "a\0\n\0x\0\n\0"s;
  check("in.csv", BadCase{start + "\0\xDC\n\0y\0"s, "[x]", "line 3: column 'a'"});
  check("in.csv", BadCase{start + "y", "[x]", "line 3: column 'a': '\\xff'"});
}

TEST_CASE("JSON need not give each row a line") {
  const std::string text =
      GENERATE(as<std::string>(), R"([{"a":1,"b":"}\"]"},{"b":null,"a":2}])",
               "[\r\n {\"a\": 1,\r\n  \"b\": \"}\\\"]\"},\r\n {\"a\": 2},\r\n]\r\n",
               "{\n \"a\": 1,\n \"b\": \"}\\\"]\"\n}\n{\"a\": 2}",
               "[{\"a\":1,\"b\":\"}\\\"]\"}]\n[]\n[{\"a\":2}]\n");
  check("in.json", GoodCase{text, "a:int64 b:string", "[1|}\"]][2|~]"});
}

TEST_CASE("a fault in an array is found on its line") {
  const std::vector<BadCase> cases{
      {"[\n{\"a\":1},\n{\"a\":2}\n", "[1][2]", "line 4: the array is never closed"},
      {"[\n{\"a\":1},\n{\"a\":\n2", "[1]", "line 3: expected one valid JSON object"},
      {"[\n{\"a\":1},\n{\"a\":2,\n{\"a\":3}]", "[1]", "line 3: expected one valid JSON object"},
      {"[{\"a\":1},\n7]", "[1]", "line 2: expected one valid JSON object, found '7'"},
      {repeat("[", 100'000), "", "the limit of 128"},
      {repeat("{\"a\":\n", 100'000), "", "line 1"},
  };
  for (const BadCase& wanted : cases) check("in.json", wanted);
  check("in.json", GoodCase{"[ ]", "...", ""});
}

}  // namespace
}  // namespace swell
