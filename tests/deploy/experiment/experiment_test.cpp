#include "deploy/experiment/chart.hpp"
#include "deploy/experiment/checker.hpp"
#include "deploy/experiment/rate_search.hpp"
#include "tests/catch.hpp"

namespace swell {
namespace {

TEST_CASE("a search ends within 5% below the limit, and never goes far past it") {
  const double limit = GENERATE(3, 4, 11, 1000, 123'456, 9.9e8);
  double highest_tried = 0;
  const auto rate = highest_rate(3, 1e9, [&](double tried) {
    highest_tried = std::max(highest_tried, tried);
    return tried <= limit;
  });
  CHECK(rate <= limit);
  CHECK(rate >= limit / 1.05);
  CHECK(highest_tried <= 4 * limit);
}

TEST_CASE("a search keeps to its bounds") {
  CHECK(highest_rate(10, 500, [](double) { return true; }) == 500);
  CHECK(highest_rate(10, 500, [](double) { return false; }) == std::nullopt);
}

TEST_CASE("a wrong count, sum or order is named") {
  const Json right = {{"out", {{"rows", 5}, {"sum", 10}, {"out_of_order", 0}}}};
  CHECK_FALSE(compare_sinks(right, right));
  const std::string key = GENERATE("rows", "sum", "out_of_order");
  Json wrong = right;
  wrong["out"][key] = 4;
  CHECK_THAT(compare_sinks(wrong, right).value(), mentions(key + " of sink 'out' is 4"));
  CHECK(compare_sinks(Json::object(), right));
}

TEST_CASE("a sum of floats may differ in its last digits") {
  const auto sinks = [](double sum) { return Json{{"out", {{"sum", sum}}}}; };
  CHECK_FALSE(compare_sinks(sinks(0.1 + 0.2), sinks(0.3)));
  CHECK(compare_sinks(sinks(0.3001), sinks(0.3)));
}

TEST_CASE("figures are short, and a median of two is their mean") {
  CHECK(short_number(0.012345) == "0.0123");
  CHECK(short_number(999.7) == "1 k");
  CHECK(short_number(7'891'000) == "7.89 M");
  CHECK(Spread::of({9, 1, 2, 4})->median == 3);
}

}  // namespace
}  // namespace swell
