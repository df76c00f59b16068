#include "data/error.hpp"
#include "tests/catch.hpp"
#include "tests/operators/table.hpp"

namespace swell {
namespace {

Collector filtered(const std::string& where, const Table& table) {
  const auto filter = filter_of(where);
  const std::vector<Schema> outputs = filter->bind({&table.schema, 1});
  CHECK(outputs == std::vector{table.schema});
  Collector output(table.schema);
  filter->on_batch(0, table.batch, output);
  return output;
}

TEST_CASE("a filter keeps the rows where its condition is true") {
  const Table table{{"a", TypeId::int64, {"5", std::nullopt, "1", std::nullopt}},
                    {"b", TypeId::boolean, {std::nullopt, "true", "false", std::nullopt}}};
  CHECK(filtered("a > 2 OR b", table).lines() == Lines{"5,null", "null,true"});
  CHECK(filtered("NOT a > 2", table).lines() == Lines{"1,false"});
  CHECK(filtered("b", table).lines() == Lines{"null,true"});
}

TEST_CASE("a filter narrows any selection, of any length") {
  Table table = Table::counting(1'000);
  const uint32_t length = GENERATE(1U, 7U, 8U, 9U, 241U, 333U);
  std::vector<uint32_t> thirds(length);
  for (uint32_t i = 0; i < length; ++i) thirds[i] = i * 3;
  for (const Batch& batch :
       {table.batch.slice(0, length), table.batch.slice(13, length), table.select(thirds)}) {
    Lines expected;
    for (size_t i = 0; i < length; ++i) {
      if (batch.rows[i] % 7 < 4) expected.push_back(std::to_string(batch.rows[i]));
    }
    CHECK(run(filter_of("n % 7 < 4"), table, &batch) == expected);
  }
}

TEST_CASE("a filter copies no column, and emits no empty batch") {
  const Table table = Table::counting(500);
  const Batch whole = filtered("n < 1000", table).emitted.at(0).second;
  CHECK(whole.columns.data() == table.batch.columns.data());
  CHECK(whole.rows.is_prefix());
  CHECK(filtered("n < 9", table).emitted.at(0).second.columns.data() == table.batch.columns.data());
  CHECK(filtered("n < 0", table).emitted.empty());
}

TEST_CASE("a filter holds its input only through what it emits") {
  const Table table = Table::counting(9);
  const auto filter = filter_of("n > 3 AND (n < 8 OR n * 9223372036854775807 > 0)");
  Collector output(filter->bind({&table.schema, 1})[0]);
  CHECK_THROWS_AS(filter->on_batch(0, table.batch, output), RowError);
  filter->on_batch(0, table.batch.slice(0, 3), output);
  CHECK(table.batch.lease.sole());
  filter->on_batch(0, table.batch.slice(0, 8), output);
  CHECK_FALSE(table.batch.lease.sole());
  output.emitted.clear();
  CHECK(table.batch.lease.sole());
}

TEST_CASE("a filter refuses what it can before it knows its input") {
  CHECK(refusal([] { filter_of("a >"); }) ==
        "where: unexpected end at character 4: expected a value");
  CHECK_THAT(refusal([] { filter_of("lenght(a)"); }), mentions("did you mean 'length'?"));
  CHECK_THAT(refusal([] { filtered("n + 1", Table::counting(1)); }), mentions("expected bool"));
}

TEST_CASE("a filter takes any name from an open schema") {
  const Schema open{.fields = {}, .open = true};
  CHECK(filter_of("a > 1 AND b LIKE 'x%'")->bind({&open, 1}) == std::vector{open});
}

}  // namespace
}  // namespace swell
