#include "data/error.hpp"
#include "tests/catch.hpp"
#include "tests/operators/table.hpp"

namespace swell {
namespace {

Schema schema_of(const std::vector<Schema>& inputs) {
  Lines names{"a", "b", "c"};
  names.resize(inputs.size());
  return union_of(names)->bind(inputs).at(0);
}

Lines merged(const Table& a, const Table& b) {
  const auto both = union_of({"a", "b"});
  Collector output(both->bind(std::vector{a.schema, b.schema})[0]);
  both->on_batch(0, a.batch, output);
  both->on_batch(1, b.batch, output);
  return output.lines();
}

TEST_CASE("a union matches columns by name, and fills the rest with nulls") {
  const Table a{{"x", TypeId::int64, {"1"}}, {"y", TypeId::string, {"p"}}};
  CHECK(merged(a, {{"Y", TypeId::string, {"q"}}, {"x", TypeId::int64, {"2"}}}) ==
        Lines{"1,p", "2,q"});
  CHECK(merged(a, {{"z", TypeId::boolean, {"true"}}, {"y", TypeId::null, {std::nullopt}}}) ==
        Lines{"1,p,null", "null,null,true"});
}

TEST_CASE("a union matches exactly where letter case tells columns apart") {
  const Field lower{"id", TypeId::int64};
  const Field upper{"ID", TypeId::string};
  CHECK(schema_of({{{upper}}, {{lower}}, {{lower, upper}}}) == Schema{{upper, lower}});
}

TEST_CASE("a union widens, but never changes a value") {
  const Table wide{{"v", TypeId::float64, {"0.5"}},
                   {"t", TypeId::timestamp, {"2024-03-10T05:00:00Z"}}};
  CHECK(merged({{"v", TypeId::int64, {"2", std::nullopt}},
                {"t", TypeId::date, {std::nullopt, "2024-03-11"}}},
               wide) == Lines{"2,null", "null,2024-03-11T00:00:00Z", "0.5,2024-03-10T05:00:00Z"});
  const std::string rounded =
      GENERATE(as<std::string>(), "9007199254740993", "9223372036854775807");
  CHECK_THROWS_WITH(
      merged(wide, {{"v", TypeId::int64, {rounded}}}),
      mentions("input 'b': an integer that float64 would round in 'v', given " + rounded));
  CHECK_THROWS_AS(merged(wide, {{"t", TypeId::date, {"9999-12-31"}}}), RowError);
}

TEST_CASE("a union refuses other clashes, naming both inputs") {
  CHECK(refusal([] {
          schema_of({{{{"v", TypeId::null}}}, {{{"v", TypeId::int64}}}, {{{"v", TypeId::string}}}});
        }) ==
        "inputs: column 'v' is int64 in 'b' but string in 'c': give it one type, with \"columns\" "
        "in a source or CAST in a map");
}

TEST_CASE("a union is open only if every input is") {
  const Schema open{.fields = {}, .open = true};
  const Schema closed{{{"v", TypeId::int64}}};
  CHECK(schema_of({open, closed}) == closed);
  CHECK(schema_of({open, open}) == open);
}

}  // namespace
}  // namespace swell
