#include <vector>

#include "tests/format/reading.hpp"

namespace swell {
namespace {

using Path = std::vector<std::string>;

std::string nested(size_t depth) {
  return R"({"a":)" + repeat("[", depth - 1) + repeat("]", depth - 1) + "}";
}

TEST_CASE("JSON Lines become typed columns") {
  const std::vector<GoodCase> cases{
      {"{\"a\":1,\"b\":true}\r\n\n {\"b\":null,\"a\":2.5} ", "a:float64 b:bool", "[1|true][2.5|~]"},
      {"\xEF\xBB\xBF{\"a\":1}\n{\"b\":2}\n{}", "a:int64 b:int64", "[1|~][~|2][~|~]"},
      {R"({"a":"12","b":"true","c":"NA"})", "a:string b:string c:string", "[12|true|NA]"},
      {R"({"\u00e9":"x\n\"\ud83d\ude00"})", "é:string", "[x\n\"😀]"},
      {R"({"d":"2024-03-10","t":"2024-03-10T00:00-05:00"})", "d:date t:timestamp",
       "[2024-03-10|2024-03-10T05:00:00Z]"},
      {"{\"a\":1}\n{\"a\":\"N/A\"}", "a:int64", "[1][~]"},
      {R"({"a":[1.0, {"b":2}] ,"e":{},"n":null})", "a:json e:json n:null",
       R"([[1.0, {"b":2}]|{}|~])"},
      {"{\"a\":1.50}\n{\"a\":\"x\\n\"}", "a:json", R"([1.50]["x\n"])"},
      {R"({"a":18446744073709551616,"b":1e999})", "a:decimal(38,0) b:json",
       "[18446744073709551616|1e999]"},
      {"{\"a\":9007199254740993}\n{\"a\":0.5}", "a:decimal(38,1)", "[9007199254740993.0][0.5]"},
      {"{\"a\":18446744073709551616}", "a:decimal(38,0)", "[18446744073709551616]"},
      {"{\"a\":9007199254740993}\n{\"a\":5e-1}", "a:json", "[9007199254740993][5e-1]"},
      {"{\"o\":{\"x\":1},\"k\":2}\n{\"o\":null}\n{\"o\":{\"p\":{\"y\":3}}}",
       "o.x:int64 o.p.y:int64 k:int64", "[1|~|2][~|~|~][~|3|~]"},
      {"{\"o\":{\"x\":1}}\n{\"o\":5}", "o:json", R"([{"x":1}][5])"},
      {"{\"o\":{\"x\":1}}\n{\"o.x\":2}", "o.x:int64", "[1][2]"},
      {"{\"o.x\":1}\n{\"o\":{\"x\":2}}", "o.x:int64", "[1][2]"},
      {R"({"host":"a","host.port":1})", "host:string host.port:int64", "[a|1]"},
      {nested(max_nesting), "a:json", "[" + repeat("[", 127) + repeat("]", 128)},
      {"\n", "...", ""},
  };
  for (const GoodCase& wanted : cases) check("in.jsonl", wanted);
}

TEST_CASE("only a column from a nested object has a path") {
  const ScratchFolder folder;
  const auto path = folder.write("in.jsonl", R"({"a.b":1,"c":{"d.e":2}})");
  const Warnings unheeded;
  const Schema schema = file_source(path, {.columns = {{"f.g", TypeId::date}}})->open().schema;
  CHECK(schema.fields == std::vector<Field>{{"a.b", TypeId::int64},
                                            {"c.d.e", TypeId::int64, Path{"c", "d.e"}},
                                            {"f.g", TypeId::date, Path{"f", "g"}},
                                            {"c.", TypeId::marker, Path{"c", ""}},
                                            {"f.", TypeId::marker, Path{"f", ""}}});
}

TEST_CASE("listed columns of JSON convert, and keep objects whole") {
  const ReadOptions options{
      .name = "in", .columns = {{"n", TypeId::int64}, {"s", TypeId::string}, {"o", TypeId::json}}};
  check("in.jsonl",
        GoodCase{R"({"n":"12","s":1.50,"o":{"x":1}})", "n:int64 s:string o:json",
                 R"([12|1.50|{"x":1}])"},
        options);
  CHECK_THAT(
      read_file("in.jsonl", R"({"speed":1})", {.columns = {{"sped", TypeId::int64}}}).warnings,
      mentions("no row has the key 'sped'; did you mean 'speed'?"));
}

TEST_CASE("a complete list of columns reaches into nested objects") {
  const ReadOptions options{.name = "in", .columns = {{"o.x", TypeId::int64}}, .infer = false};
  const Reading reading = read_file(
      "in.jsonl", "{\"o\":{\"y\":0,\"x\":1}}\n{\"o.x\":2}\n{\"o\":{\"y\":0}}\n{\"o\":7}", options);
  CHECK(reading.rows == "[1][2][~]");
  CHECK_THAT(reading.warnings, mentions("the key 'o.y' is not listed"));
  CHECK(std::ranges::count(reading.warnings, '\n') == 1);
  CHECK_THAT(reading.bad_row, mentions("line 4: key 'o': expected an object, found '7'") &&
                                  mentions(R"({"o": "json"})"));
}

TEST_CASE("a bad line of JSON comes after the rows before it") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"a":)", "an object must begin and end on the same line"},
      {R"({"a":1,})", "it goes wrong near byte"},
      {R"({"a":1} x)", "with nothing after it"},
      {R"({"a":01})", "expected a JSON value, found '01'"},
      {R"({"z":[None]})", "expected a JSON value, found 'None'"},
      {R"({"z":[1})", "expected one valid JSON object"},
      {R"({"z":"\udc0"})", "expected one valid JSON object"},
      {"7", "expected one valid JSON object, found '7'"},
      {R"([{"a":1}])", "an array of rows is not read"},
      {"{\"z\":\"K\xF6ln\"}", "is not UTF-8"},
      {nested(max_nesting + 1), "nested deeper than the limit of 128"},
      {nested(100'000), "nested deeper than the limit of 128"},
      {std::string(max_row_bytes + 1, 'x'), "longer than the limit of 16 MiB"},
  };
  for (const auto& [line, message] : cases) {
    const Reading reading = read_file("in.jsonl", "{\"a\":1}\n" + line + "\n{\"a\":3}\n");
    CHECK(reading.rows == "[1]");
    CHECK_THAT(reading.bad_row, mentions("in.jsonl, line 2: ") && mentions(message));
  }
  check("in.jsonl", BadCase{R"({"a.b":1,"a":{"b":2}})", "", "'a.b' appears twice"});
}

TEST_CASE("too many keys are refused, with the hint") {
  std::string text;
  for (size_t i = 0; i < max_columns; ++i) text += R"({"by":{"k)" + std::to_string(i) + "\":1}}\n";
  const ScratchFolder folder;
  CHECK(file_source(folder.write("in.jsonl", text), {})->open().schema.fields.size() ==
        max_columns);
  text += R"({"by":{"more":1}})";
  CHECK_THAT(read_file("in.jsonl", text).refusal,
             mentions("the limit of 4096 columns") && mentions(R"({"by": "json"})"));
  CHECK(read_file("in.jsonl", text, {.columns = {{"by", TypeId::json}}}).schema == "by:json");
}

}  // namespace
}  // namespace swell
