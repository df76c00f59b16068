#include "loadgen/generator.hpp"

#include "tests/catch.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;

std::vector<int64_t> column_of(const Pulled& pulled, size_t index) {
  const auto& batch = std::get<Batch>(pulled);
  const auto* values = batch.columns[index].as<int64_t>();
  return {values, values + batch.size()};
}

TEST_CASE("a paced generator owes every tuple, stamped with when it was due") {
  const auto source = make_generator({.duration = 3ms, .steps = {{1500}}});
  CHECK(column_of(source->pull(Instant(0ms)), 0) == std::vector<int64_t>{0, 1});
  CHECK(std::get<Pending>(source->pull(Instant(900us))).until == Instant(1ms));
  const Pulled late = source->pull(Instant(1s));
  CHECK(column_of(late, 0) == std::vector<int64_t>{2, 3, 4});
  CHECK(column_of(late, 1) == std::vector<int64_t>{1'000'000, 2'000'000, 2'000'000});
  CHECK(std::get<EndReason>(source->pull(Instant(1s))) == EndReason::complete);
}

TEST_CASE("a slow generator sleeps from one tuple to the next, and lasts its whole duration") {
  const auto source = make_generator({.duration = 3s, .steps = {{0.5}}});
  source->pull(Instant(0s));
  CHECK(std::get<Pending>(source->pull(Instant(0s))).until == Instant(2s));
  source->pull(Instant(2s));
  CHECK(std::get<Pending>(source->pull(Instant(2s))).until == Instant(3s));
}

TEST_CASE("each step of a rate starts on time, however late the one before it is taken") {
  const auto source = make_generator({.steps = {{1000, 2ms}, {0, 10ms}, {2000, 1ms}, {{}, 5ms}}});
  CHECK(column_of(source->pull(Instant(0ms)), 0) == std::vector<int64_t>{0});
  CHECK(column_of(source->pull(Instant(5ms)), 1) == std::vector<int64_t>{1'000'000});
  CHECK(std::get<Pending>(source->pull(Instant(5ms))).until == Instant(12ms));
  CHECK(column_of(source->pull(Instant(14ms)), 1) == std::vector<int64_t>(2, 12'000'000));
  const Pulled flat_out = source->pull(Instant(14ms));
  CHECK(column_of(flat_out, 0).front() == 4);
  CHECK(column_of(flat_out, 0).size() > 100);
  CHECK(std::get<EndReason>(source->pull(Instant(18ms))) == EndReason::complete);
}

TEST_CASE("flat out, a batch keeps its stamp while later ones get theirs") {
  const auto source = make_generator({.batch_rows = 2, .batch_bytes = 300});
  const std::array pulled{source->pull(Instant(1ns)), source->pull(Instant(2ns)),
                          source->pull(Instant(3ns))};
  for (int64_t i = 0; i < 3; ++i) {
    CHECK(column_of(pulled.at(i), 1) == std::vector<int64_t>(2, i + 1));
    CHECK(column_of(pulled.at(i), 2)[1] == generated_value(2 * i + 1));
  }
}

TEST_CASE("a duration cuts the steps short") {
  const auto source = make_generator({.duration = 3ms, .steps = {{1000, 1s}, {1000}}});
  source->pull({});
  CHECK(column_of(source->pull(Instant(5s)), 0) == std::vector<int64_t>{1, 2});
  CHECK(std::get<EndReason>(source->pull(Instant(5s))) == EndReason::complete);
}

TEST_CASE("a generator ends at whichever limit comes first, or when it is stopped") {
  const auto source =
      make_generator({.tuples = 5, .duration = 1s, .batch_rows = 3, .batch_bytes = 600});
  CHECK(column_of(source->pull({}), 0).size() == 3);
  SECTION("tuples") {
    CHECK(column_of(source->pull({}), 0).size() == 2);
    CHECK(std::get<EndReason>(source->pull({})) == EndReason::complete);
  }
  SECTION("duration") {
    CHECK(std::get<EndReason>(source->pull(Instant(1s))) == EndReason::complete);
  }
  SECTION("stop") {
    source->stop();
    CHECK(std::get<EndReason>(source->pull({})) == EndReason::stopped);
  }
}

}  // namespace
}  // namespace swell
