#include "data/error.hpp"
#include "data/limits.hpp"
#include "tests/catch.hpp"
#include "tests/operators/table.hpp"

namespace swell {
namespace {

Schema schema_of(const std::vector<std::string>& select, const Schema& input) {
  return map_of(select)->bind({&input, 1}).at(0);
}

TEST_CASE("a map names its columns") {
  const Field a{"a", TypeId::int64};
  const Field nested{"p.mag", TypeId::float64, {"p", "mag"}};
  const Schema input{{a, nested}};
  CHECK(schema_of({"*", "a + 1 AS `b c`"}, input) == Schema{{a, nested, {"b c", TypeId::int64}}});
  CHECK(schema_of({"P.Mag", " a / 2 ", "p.mag AS m", "NULL AS n"}, input) ==
        Schema{{nested, {"a / 2", TypeId::float64}, {"m", TypeId::float64}, {"n", TypeId::null}}});
}

TEST_CASE("a map stays open only with a star") {
  const Schema open{.fields = {}, .open = true};
  CHECK(schema_of({"*", "x > 1 AS b"}, open) == Schema{{{"b", TypeId::boolean}}, true});
  CHECK(schema_of({"`x y`"}, open) == Schema{{{"x y", TypeId::null}}});
}

TEST_CASE("a map refuses a list that makes no schema") {
  const Schema input{{{"a", TypeId::int64}}};
  CHECK_THAT(refusal([&] { schema_of({"*", "a + 1 AS a"}, input); }),
             mentions("select[1]: a second column named 'a'"));
  CHECK_THAT(refusal([] { map_of({"a", "a AS"}); }), mentions("select[1]: unexpected end"));

  std::vector<std::string> select{"*"};
  while (select.size() < max_columns) select.push_back(std::to_string(select.size()));
  CHECK(schema_of(select, input).fields.size() == max_columns);
  select.emplace_back("0");
  CHECK_THAT(refusal([&] { schema_of(select, input); }), mentions("the limit is 4096"));
}

TEST_CASE("a map keeps computed and passed columns in step under a selection") {
  Table table{{"n", TypeId::int64, {"1", "2", std::nullopt, "4"}},
              {"s", TypeId::string, {"a", "b", "c", std::nullopt}}};
  const Batch list = table.select({0, 2, 3});
  const Batch slice = table.batch.slice(1, 2);
  CHECK(run(map_of({"*", "n * 2", "'k'"}), table, &list) ==
        Lines{"1,a,2,k", "null,c,null,k", "4,null,8,k"});
  CHECK(run(map_of({"upper(s)", "n"}), table, &slice) == Lines{"B,2", "C,null"});
  CHECK(run(map_of({"s", "n"}), table, &list) == Lines{"a,1", "c,null", "null,4"});
  CHECK(run(map_of({"n"}), table, &slice) == Lines{"2", "null"});
}

TEST_CASE("a map's result holds its input only if it views it") {
  const Table table{{"s", TypeId::string, {"a"}}};
  const std::string item = GENERATE(as<std::string>(), "s", "trim(s)");
  const auto map = map_of({item, "1"});
  Collector output(map->bind({&table.schema, 1})[0]);
  map->on_batch(0, table.batch, output);
  CHECK(table.batch.lease.sole() == (item != "s"));
}

TEST_CASE("a fault in a map's last row emits nothing and keeps nothing") {
  const Table table = Table::counting(max_batch_rows);
  const auto map = map_of({"*", "n + n + n + n - 4 * 65534 + 9223372036854775807"});
  Collector output(map->bind({&table.schema, 1})[0]);
  CHECK_THROWS_AS(map->on_batch(0, table.batch, output), RowError);
  CHECK(output.emitted.empty());
  CHECK(table.batch.lease.sole());
  map->on_batch(0, table.batch.slice(0, max_batch_rows - 1), output);
  CHECK(output.lines().at(65'534) == "65534,9223372036854775807");
}

}  // namespace
}  // namespace swell
