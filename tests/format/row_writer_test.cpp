#include <array>

#include "format/csv/csv_writer.hpp"
#include "format/json/json_writer.hpp"
#include "tests/catch.hpp"
#include "tests/sink/writing.hpp"

namespace swell {
namespace {

using namespace std::string_literals;

std::string row_of(RowWriter& writer, std::span<const Column> columns, size_t row = 0) {
  std::string out;
  writer.append(out, columns, row);
  return out;
}

TEST_CASE("every type is spelt, and every null") {
  const std::array<uint8_t, 2> flags{1, 0};
  const std::array<int64_t, 2> numbers{-1, 0};
  const std::array<double, 2> floats{0.1, 0};
  const Texts texts({"[1, 2]", ""});
  const uint8_t first_only = 1;
  std::vector<Column> columns{{Layout::byte, flags.data()},
                              {Layout::int64, numbers.data()},
                              {Layout::float64, floats.data()},
                              {Layout::int64, numbers.data()},
                              {Layout::int64, numbers.data()},
                              texts.column(),
                              texts.column()};
  for (Column& column : columns) column.validity = &first_only;
  columns.emplace_back();
  Schema schema;
  using enum TypeId;
  for (const DataType type : {boolean, int64, float64, date, timestamp, string, json, null}) {
    schema.fields.push_back({std::string(1, static_cast<char>('a' + schema.fields.size())), type});
  }

  CHECK(row_of(*make_json_writer(schema), columns) ==
        R"({"a":true,"b":-1,"c":0.1,"d":"1969-12-31","e":"1969-12-31T23:59:59.999999999Z",)"
        R"("f":"[1, 2]","g":[1, 2],"h":null})"
        "\n");
  CHECK(row_of(*make_json_writer(schema), columns, 1) ==
        R"({"a":null,"b":null,"c":null,"d":null,"e":null,"f":null,"g":null,"h":null})"
        "\n");
  CHECK(row_of(*make_csv_writer(schema, false), columns) ==
        "true,-1,0.1,1969-12-31,1969-12-31T23:59:59.999999999Z,\"[1, 2]\",\"[1, 2]\",\n");
  CHECK(row_of(*make_csv_writer(schema, false), columns, 1) == ",,,,,,,\n");
}

TEST_CASE("text is escaped or quoted as each format needs") {
  const std::vector<std::array<std::string, 3>> cases{
      {"Köln, plain enough", "\"Köln, plain enough\"", "\"Köln, plain enough\""},
      {"a b", R"("a b")", "a b"},
      {"", R"("")", R"("")"},
      {" ", R"(" ")", R"(" ")"},
      {"then he said \"no\"", R"("then he said \"no\"")", R"("then he said ""no""")"},
      {"a long line\r\nand more", R"("a long line\r\nand more")", "\"a long line\r\nand more\""},
      {"C:\\Program Files\0\x1F"s, R"("C:\\Program Files\u0000\u001f")",
       "C:\\Program Files\0\x1F"s},
  };
  const Schema schema{{{"a", TypeId::string}}};
  for (const auto& [text, json, csv] : cases) {
    const Texts texts({text});
    const std::array columns{texts.column()};
    CHECK(row_of(*make_json_writer(schema), columns) == "{\"a\":" + json + "}\n");
    CHECK(row_of(*make_csv_writer(schema, false), columns) == csv + "\n");
  }
}

TEST_CASE("a header cannot be taken for another format") {
  CHECK(make_csv_writer({{{"[a]"}, {"b;c"}, {"d e"}}}, false)->header() == "\"[a]\",\"b;c\",d e\n");
}

// Column i has the value i.
std::string nest(const std::vector<std::vector<std::string>>& paths) {
  const std::array<int64_t, 4> values{0, 1, 2, 3};
  Schema schema;
  std::vector<Column> columns;
  for (const auto& path : paths) {
    Field field{path[0], TypeId::int64};
    for (size_t i = 1; i < path.size(); ++i) field.name += "." + path[i];
    if (path.size() > 1) field.path = path;
    schema.fields.push_back(field);
    columns.push_back({Layout::int64, &values.at(columns.size())});
  }
  const std::string row = row_of(*make_json_writer(schema), columns);
  return row.substr(0, row.size() - 1);
}

TEST_CASE("JSON is nested by path, and no key is repeated") {
  CHECK(nest({}) == "{}");
  CHECK(nest({{"a.b"}}) == R"({"a.b":0})");
  CHECK(nest({{"o", "x"}, {"k"}, {"o", "p", "y"}, {"o", "z"}}) ==
        R"({"o":{"x":0,"p":{"y":2},"z":3},"k":1})");
  CHECK(nest({{"o", "x"}, {"o"}}) == R"({"o.x":0,"o":1})");
  CHECK(nest({{"o"}, {"o.p"}, {"o", "p", "y"}}) == R"({"o":0,"o.p":1,"o.p.y":2})");
}

}  // namespace
}  // namespace swell
