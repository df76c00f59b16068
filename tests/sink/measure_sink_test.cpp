#include "sink/measure/measure_sink.hpp"

#include <array>

#include "tests/catch.hpp"

namespace swell {
namespace {

TEST_CASE("the measure sink counts a repeat or a fall in seq, across batches too") {
  const auto result = std::make_shared<Measurement>();
  const auto sink = make_measure_sink(result, {});
  sink->bind({{{"seq", TypeId::int64}, {"value", TypeId::int64}, {"created", TypeId::int64}}});
  const std::array<int64_t, 4> numbers{1, 5, 5, 7};
  const uint8_t validity = 0b0111;
  const std::array<Column, 3> columns{{{Layout::int64, numbers.data()},
                                       {Layout::int64, numbers.data(), &validity},
                                       {Layout::int64, numbers.data()}}};
  const Batch batch{columns, Selection::all(4), 0, {}};
  sink->write(batch, Instant(Duration(100)));
  sink->write(batch.slice(1, 1), Instant(Duration(200)));
  CHECK(result->out_of_order == 2);
  CHECK(std::get<int64_t>(result->sum) == 16);
  CHECK(result->latency.percentile_ns(0.5) == 95);
  CHECK(result->latency.percentile_ns(0.99) == 195);
}

TEST_CASE("a sum is exact up to the edge of int64, and an error past it") {
  const int64_t sign = GENERATE(1, -1);
  const auto result = std::make_shared<Measurement>();
  const auto sink = make_measure_sink(result, {});
  sink->bind({{{"value", TypeId::int64}}});
  const auto write = [&](std::vector<int64_t> values) {
    const Column column{Layout::int64, values.data()};
    sink->write({{&column, 1}, Selection::all(values.size()), 0, {}}, {});
  };
  write({sign * (INT64_MAX - 10), sign * 4});
  write({sign, sign * 5});
  CHECK(std::get<int64_t>(result->sum) == sign * INT64_MAX);
  CHECK_THROWS_WITH(write({sign, sign}), mentions("overflow"));
}

TEST_CASE("a histogram is within half a percent at any scale") {
  for (int64_t ns = 1; ns < INT64_MAX / 3; ns *= 3) {
    LatencyHistogram histogram;
    histogram.record(ns, 1);
    CHECK(std::abs(histogram.percentile_ns(1).value() - ns) <= ns / 200);
  }
}

}  // namespace
}  // namespace swell
