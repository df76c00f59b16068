#include <random>
#include <string>

#include "format/bytes/input_error.hpp"
#include "format/bytes/read_buffer.hpp"
#include "format/json/json_parser.hpp"
#include "tests/format/reading.hpp"

namespace swell {
namespace {

std::string parse_with(RowParser& parser, const std::string& row) try {
  const std::string padded = row + std::string(read_padding, '7');
  std::string cells;
  for (const Cell& cell :
       parser.parse({padded.data(), row.size()}, nullptr).value_or(std::span<const Cell>()))
    cells += fmt::format("{}:{}|", fmt::underlying(cell.kind),
                         cell.kind == Cell::Kind::null ? "" : cell.text);
  return cells;
} catch (const BadRow&) {
  return "bad";
}

TEST_CASE("a line is read the same whether or not it has the shape of the one before") {
  const std::vector<Field> fields{{"n", TypeId::float64},
                                  {"a key of over 16 bytes", TypeId::string},
                                  {"o.", TypeId::marker},
                                  {"o.b", TypeId::boolean},
                                  {"absent", TypeId::int64}};
  const std::string usual = GENERATE(
      R"({"n":-10.5e+3,"a key of over 16 bytes":"some text that runs past the end of the first block","o":{"b":true},"x":null})",
      R"({ "n": 0, "x": [1], "n": 12, "o": null })", R"({"o.b":false,"n":1})");
  const ReadOptions options;
  const std::vector<std::string> pieces{"",  "0", "1", "-",  ".",    "e", "\"",  "\\",
                                        ",", "}", " ", "\t", "null", "é", "\xE9"};
  std::mt19937 random(3);
  int good = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string row = usual;
    row.replace(random() % row.size(), random() % 3, pieces[random() % pieces.size()]);
    const auto primed = make_json_parser(fields, options, false);
    parse_with(*primed, usual);
    const std::string expected = parse_with(*make_json_parser(fields, options, false), row);
    if (parse_with(*primed, row) != expected) FAIL(row);
    if (parse_with(*primed, usual) != parse_with(*make_json_parser(fields, options, false), usual))
      FAIL("after " << row);
    good += expected == "bad" ? 0 : 1;
  }
  CHECK(good > 100);
  CHECK(good < 2900);
}

}  // namespace
}  // namespace swell
