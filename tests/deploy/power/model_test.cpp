#include "deploy/power/model.hpp"

#include <array>
#include <cmath>

#include "engine/run/cycle_counter.hpp"
#include "tests/catch.hpp"

namespace swell {
namespace {

bool is_near(double value, double expected) {
  return std::abs(value - expected) <= 1e-9 * expected;
}

// Table 3 of Spiliopoulos, Keramidas, Kaxiras and Efstathiou, Power-Performance Adaptation in Intel
// Core i7: SPEC2006 from 2.667 to 1.6 GHz.
struct Benchmark {
  const char* name;
  double penalty_percent;
  double stalls_in_1000_cycles;
  double error_percent;
};
constexpr auto table_3 = std::to_array<Benchmark>({
    {"cactusADM", 63.4, 356, 14.8}, {"gromacs", 65.8, 287, 12.7}, {"astar_2", 67.1, 234, 10.9},
    {"zeusmp", 57.4, 348, 10.1},    {"sjeng", 63.3, 260, 9.7},    {"bzip2_3", 60.8, 127, 2},
    {"h264ref_1", 66.1, 37, 1.4},   {"gamess_2", 65.3, 46, 1.3},  {"calculix", 65.8, 39, 1.3},
    {"bwaves", 58.4, 134, 0.7},     {"mcf", 44.8, 518, 10},       {"leslie3d", 52.9, 378, 8.5},
    {"gemsFDTD", 52.4, 353, 6.8},   {"astar_1", 52.1, 357, 6.7},  {"gcc_2", 54.6, 304, 6},
    {"lbm", 48, 231, -1.5},         {"gcc_5", 37.4, 394, -1.3},   {"gcc_3", 35.9, 421, -1.2},
    {"gcc_4", 43.3, 336, -0.2},     {"gcc_6", 38.4, 405, -0.1},   {"libquantum", 17.4, 483, -12.2},
    {"milc", 22.5, 519, -6.4},      {"gcc_8", 28.5, 472, -4.1},   {"omnetpp", 33, 565, 3.4},
    {"gcc_7", 32.2, 480, -1.3},
});

TEST_CASE("the model has the paper's error on each of its benchmarks") {
  static_assert(table_3.size() == 25);
  for (const auto& [name, penalty, stalls, error] : table_3) {
    CAPTURE(name);
    const double predicted = predict({1, 2.667, {{1, stalls / 1000}}}, 1.6, {}).seconds;
    CHECK(std::abs(100 * (1 + penalty / 100 - predicted) / predicted - error) <= 1);
  }
}

Profile two_clocks() { return {{{1, 0.8, 5}, {2, 1.0, 10}}}; }

TEST_CASE("energy is idle power for the time, and the rest in proportion to f V^2 T") {
  // Half stalls, so 10 s become 15. Of 400 J, 100 are static; 300 * (1 * 0.64 * 15) / (2 * 1 * 10)
  // is 144.
  const Work flat_out{10, 2, {{10, 0.5}}, 1, 400};
  const Prediction slower = predict(flat_out, 1, two_clocks());
  CHECK(is_near(slower.seconds, 15));
  CHECK(is_near(slower.joules.value(), 5 * 15 + 144));
  CHECK(is_near(slower.cost(2).value(), 219 * 15 * 15));
  CHECK_FALSE(slower.keeps_up);
  CHECK(is_near(predict(flat_out, 2, two_clocks()).joules.value(), 400));
  // And back again: two thirds of the 15 s were cycles that scale.
  CHECK(is_near(predict({15, 1, {{15, 1.0 / 3}}, 1, 219}, 2, two_clocks()).joules.value(), 400));
}

TEST_CASE("a paced run lasts as long at a clock that keeps up") {
  // 3 s of work become 6. The 60 dynamic joules become 60 * (0.64 * 6) / (2 * 3).
  const Prediction slower = predict({10, 2, {{3, 0.0}}, 1, 160}, 1, two_clocks());
  CHECK(slower.keeps_up);
  CHECK(is_near(slower.joules.value(), 5 * 10 + 38.4));
  CHECK_FALSE(predict({10, 2, {{3, 0.0}, {3, 0.0}}, 1}, 1, {}).keeps_up);
  CHECK(predict({10, 2, {{3, 0.0}, {3, 0.0}}, 2}, 1, {}).keeps_up);
}

TEST_CASE("a fitted profile gives back the power that was measured") {
  const Profile fitted = fit_profile(std::to_array<PowerSample>({{1, 5, 5 + 6.4}, {2, 10, 30}}));
  CHECK(is_near(fitted.clocks[0].volts, 0.8));
  CHECK(is_near(predict({1, 1, {{1, 0.0}}}, 1, fitted).joules.value(), 11.4));
  CHECK(is_near(fitted.around(1.5).idle_watts, 7.5));
  CHECK_THROWS_WITH(fitted.at(1.5), mentions("no clock of 1.5 GHz"));
  CHECK_THROWS_WITH(fit_profile(std::to_array<PowerSample>({{1, 5, 4}})),
                    mentions("quiet machine"));
}

TEST_CASE("a counter that took turns is scaled, and one that had none is missing") {
  CHECK(CounterReading{uint64_t{1} << 50, 4'000'000'000, 1'000'000'000}.scaled() == uint64_t{1}
                                                                                        << 52);
  CHECK_FALSE(CounterReading{0, 1000, 0}.scaled());
}

}  // namespace
}  // namespace swell
