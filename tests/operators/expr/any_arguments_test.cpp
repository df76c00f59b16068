#include <random>

#include <fmt/format.h>

#include "data/error.hpp"
#include "expr/bind/bound_aggregate.hpp"
#include "expr/functions/function.hpp"
#include "expr/parse/parser.hpp"
#include "expr/run/projection.hpp"
#include "tests/catch.hpp"
#include "tests/operators/table.hpp"

namespace swell {
namespace {

// Columns of every type, with extremes and nulls, and the constants that functions look at.
constexpr std::array any_arguments{"NULL",
                                   "nothing",
                                   "n",
                                   "n > 0",
                                   "n / 1",
                                   "n / 1e-289",
                                   "(n % 1000)::decimal(5,2)",
                                   "n::decimal(38,19)",
                                   "(n % 10)::decimal(18,17)",
                                   "s",
                                   "to_json(s)",
                                   "to_json({'a': [n]})",
                                   "encode(s)",
                                   "t",
                                   "t::date",
                                   "t::timestamp_us + INTERVAL 7737 YEAR",
                                   "t::time",
                                   "t - TIMESTAMP '1970-01-01'",
                                   "INTERVAL (n % 2147483647) MONTH",
                                   "[n, NULL]",
                                   "[s]",
                                   "[]",
                                   "[[n / 1]]",
                                   "{'a': s}",
                                   "0",
                                   "-2",
                                   "0.5",
                                   "[0.5]",
                                   "''",
                                   "'day'",
                                   "'%Y %s'",
                                   "'$.a'",
                                   "'UTC'",
                                   "['a']",
                                   "INTERVAL 1 HOUR"};

void compute_any(const std::string& text, bool is_aggregate, const Table& table) {
  const expr::Origin origin("select", text);
  const expr::Expression call{origin, expr::parse_expression(origin)};
  const expr::Scope scope(table.schema);
  if (!is_aggregate) {
    const auto value = expr::BoundExpression::value(call, scope);
    for (uint32_t row = 0; row <= table.batch.size(); ++row) try {
        Collector output({{{"v", value.type()}}});
        expr::Projection({value}).run(
            row < table.batch.size() ? table.batch.slice(row, 1) : table.batch, output);
        output.lines();
      } catch (const RowError&) {  // NOLINT(bugprone-empty-catch)
      }
    return;
  }
  const std::vector aggregates{BoundAggregate(call, scope)};
  States states = make_states(aggregates, 0);
  states.resize(2);
  const std::vector<uint32_t> groups(table.batch.size());
  expr::Projection(arguments_of(aggregates)).for_each(table.batch, [&](const Batch& rows) {
    states.add(groups, rows, nullptr);
  });
  Arena arena;
  const std::array<uint32_t, 2> both{0, 1};
  states[0].absorb(both, states[0].save(both, arena), Selection::all(2));
  const std::array columns{states.results(0, both, arena)};
  Collector output({{{"v", aggregates[0].result_type()}}});
  output.emit(0, {columns, Selection::all(2), 0, {}});
  output.lines();
}

// Each call is refused, or gives values that can be written, or names a row. Gives how many were
// not refused.
size_t try_any_arguments(int tries) {
  const Table table{
      {"nothing", TypeId::null, {{}, {}, {}, {}, {}}},
      {"n", TypeId::int64, {"0", "9223372036854775807", "-9223372036854775808", {}, "3"}},
      {"s", TypeId::string, {"", "é\x01%", "{}", {}, "-1"}},
      {"t",
       TypeId::timestamp,
       {"1970-01-01", "2262-04-11", "1677-09-22", {}, "2024-02-29 01:02:03.000000004"}}};
  std::vector<std::string> forms{"-{}",
                                 "~{}",
                                 "({})[{}]",
                                 "({})[{}:{}]",
                                 "({}).a",
                                 "{} IN {}",
                                 "{} BETWEEN {} AND {}",
                                 "[{}, {}]",
                                 "INTERVAL ({}) SECOND",
                                 "({})::timestamp AT TIME ZONE {}"};
  for (const char* symbol : {"+", "-", "*", "/", "//", "%", "^", "<<", "&", "||", "->", "->>", "=",
                             "<", "LIKE", "AT TIME ZONE"})
    forms.push_back(std::string("({}) ") + symbol + " ({})");
  for (const char* type :
       {"bool", "int64", "float64", "decimal(4,4)", "decimal(38,38)", "string", "date", "timestamp",
        "timestamp_us", "time", "interval", "blob", "json", "date[]", "struct(a int64[])"})
    forms.push_back(std::string("({})::") + type);
  for (const expr::Function* function : expr::functions().documented()) {
    for (const char* list : {"()", "({})", "({}, {})", "({}, {}, {})"})
      forms.push_back(function->names[0] + list);
  }

  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed)
  size_t accepted = 0;
  for (const std::string& form : forms) {
    const auto any = [&] { return any_arguments[random() % any_arguments.size()]; };
    const auto slots = std::ranges::count(form, '{');
    for (int i = 0; i < (slots == 0 ? 1 : slots == 1 ? std::min(tries, 150) : tries); ++i) {
      const std::string text = fmt::format(fmt::runtime(form), any(), any(), any());
      CAPTURE(text);
      try {
        compute_any(text, expr::is_aggregate(form.substr(0, form.find('('))), table);
        ++accepted;
      } catch (const QueryError&) {  // NOLINT(bugprone-empty-catch)
      } catch (const RowError&) {
        ++accepted;
      }
    }
  }
  return accepted;
}

TEST_CASE("a call with any arguments is refused or computed") { CHECK(try_any_arguments(8) > 200); }

TEST_CASE("so are many more calls", "[large]") { CHECK(try_any_arguments(600) > 10'000); }

}  // namespace
}  // namespace swell
