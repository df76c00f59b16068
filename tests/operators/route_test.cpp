#include "data/error.hpp"
#include "tests/catch.hpp"
#include "tests/operators/table.hpp"

namespace swell {
namespace {

struct Routing {
  const Table table{{"v", TypeId::int64, {"1", "7", "9223372036854775807", std::nullopt, "20"}}};
  Collector output{table.schema};
  std::unique_ptr<Planned> router;

  void route(const std::string& first, const std::string& second) {
    router = route_of({{"first", first}, {"second", second}});
    const std::vector<Schema> outputs = router->bind({&table.schema, 1});
    CHECK(outputs == std::vector(3, table.schema));
    router->on_batch(0, table.batch, output);
  }
};

TEST_CASE_METHOD(Routing, "the first route that matches wins, and later ones never see the row") {
  route("v > 10", "v + 1 > 5");
  CHECK(output.lines(0) == Lines{"9223372036854775807", "20"});
  CHECK(output.lines(1) == Lines{"7"});
  CHECK(output.lines(2) == Lines{"1", "null"});
  output.emitted.clear();
  CHECK(table.batch.lease.sole());
}

TEST_CASE_METHOD(Routing, "a route with no rows gets no batch") {
  route("false", "true");
  CHECK(output.emitted.size() == 1);
  CHECK(output.lines(1).size() == 5);
}

TEST_CASE_METHOD(Routing, "a fault in a later route emits nothing and keeps nothing") {
  CHECK_THROWS_AS(route("v = 1", "v + 1 > 5"), RowError);
  CHECK(output.emitted.empty());
  CHECK(table.batch.lease.sole());
  router->on_batch(0, table.batch.slice(1, 1), output);
  CHECK(output.emitted.size() == 1);
  CHECK(output.lines(1) == Lines{"7"});
}

TEST_CASE_METHOD(Routing, "an error names its route") {
  CHECK_THAT(refusal([&] { route("v >", "true"); }), mentions("routes[0].where: unexpected end"));
  CHECK_THAT(refusal([&] { route("true", "w > 1"); }), mentions("routes[1].where: unknown column"));
}

}  // namespace
}  // namespace swell
