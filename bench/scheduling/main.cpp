// Compares the scheduling rules with random work stealing, on any number of cores.
#include <cmath>
#include <functional>

#include <fmt/format.h>

#include "bench/median.hpp"
#include "bench/options.hpp"
#include "bench/scheduling/simulation.hpp"

namespace swell::bench {
namespace {

using Kernels = std::vector<ImaginedKernel>;

// A source, some lines of kernels side by side, and a sink. Three in four kernels of a line are
// parallel, and take from 2 to 200 µs, times `scale`. The others take up to a hundredth of all
// those together.
Kernels lines_of(size_t lines, size_t length, double scale, uint64_t seed) {
  Kernels kernels{{0, false, {}}};
  std::vector<KernelId> ends;
  double parallel_us = 0;
  for (size_t i = 0; i < lines * length; ++i) {
    const bool parallel = i % 4 != 3;
    const double mean_us = parallel ? scale * 2 * std::pow(100, uniform(seed, i)) : 0;
    kernels.push_back({mean_us, parallel, {i % length == 0 ? 0 : i}});
    parallel_us += mean_us;
    if ((i + 1) % length == 0) ends.push_back(i + 1);
  }
  kernels.push_back({0, false, ends});
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (!kernels[i].parallel) kernels[i].mean_us = parallel_us / 100 * uniform(~seed, i);
  }
  return kernels;
}

int run(int argc, char** argv) {
  size_t workers = 40;
  uint64_t items = 10'000;
  uint64_t seeds = 5;
  Options command("Prints the speed-up over one core, in a simulation: the median of some graphs");
  command.number("--workers", workers, "(40)", 1, 256);
  command.number("--items", items, "(10000)", 1, 10'000'000);
  command.number("--seeds", seeds, "Graphs of each shape (5)", 1, 1000);
  if (const auto status = command.parse(argc, argv)) return *status;

  struct Shape {
    const char* name;
    size_t lines;
    size_t length;
    double scale = 1;
    double first_speed = 1;
  };
  fmt::print(
      "| Simulated graph | Random stealing | Queue events | With speculation | All three rules |\n"
      "|---|---|---|---|---|\n");
  for (const Shape& shape :
       {Shape{"A line of 8", 1, 8}, Shape{"A line of 64", 1, 64}, Shape{"16 lines of 4", 16, 4},
        Shape{"A line of 64, with a twentieth of the work", 1, 64, 0.05},
        Shape{"A line of 8, one core at a tenth of its speed", 1, 8, 1, 0.1}}) {
    fmt::print("| {} |", shape.name);
    std::vector<double> speeds(workers, 1);
    speeds[0] = shape.first_speed;
    for (const Rules& rules : {Rules{false, false, false}, Rules{true, false, false},
                               Rules{true, true, false}, Rules{}}) {
      std::vector<double> gains(seeds);
      for (uint64_t seed = 0; seed < seeds; ++seed)
        gains[seed] = simulate(
            {lines_of(shape.lines, shape.length, shape.scale, seed), speeds, items, seed}, rules);
      fmt::print(" {:.1f} |", median(gains));
    }
    fmt::print("\n");
  }
  return 0;
}

}  // namespace
}  // namespace swell::bench

int main(int argc, char** argv) try {
  return swell::bench::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "scheduling_bench: %s\n", error.what());
  return 1;
}
