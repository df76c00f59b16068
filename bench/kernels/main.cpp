// Runs each workload in turn in every way, checks the results, and prints the medians.
#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <set>

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include "bench/kernels/workload.hpp"
#include "bench/median.hpp"
#include "bench/options.hpp"

namespace swell::bench {
namespace {

struct Contender {
  std::string heading;
  std::function<Digest(const Workload&)> run;
};

double seconds_of(const Contender& contender, const Workload& workload, Digest expected) {
  const auto start = std::chrono::steady_clock::now();
  if (contender.run(workload) != expected)
    throw std::runtime_error(contender.heading + ": its output is not the serial version's");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The first contender's seconds, and then how many times as fast each other is.
void print_row(const Workload& workload, const std::vector<Contender>& contenders, size_t repeats) {
  const Digest expected = workload.run_serial();
  std::vector<std::vector<double>> figures(contenders.size());
  for (size_t round = 0; round < repeats; ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      const double seconds = seconds_of(contenders[i], workload, expected);
      figures[i].push_back(i == 0 ? seconds : figures[0].back() / seconds);
    }
  }
  for (const std::vector<double>& each : figures) fmt::print(" {:.2f} |", median(each));
}

int run(int argc, char** argv) {
  const std::map<std::string, std::unique_ptr<Workload> (*)(size_t)> workloads{
      {"merge_sort", make_merge_sort},
      {"fm_radio", make_fm_radio},
      {"gaussian", make_gaussian},
      {"dedup", make_dedup}};
  std::set<std::string> chosen;
  std::set<std::string> without;
  std::vector<size_t> workers{2, 8};
  size_t size = 100;
  size_t repeats = 5;
  std::vector<std::string> names;
  names.reserve(workloads.size());
  for (const auto& [name, make] : workloads) names.push_back(name);
  Options command("The speed of kernel graphs on several workers, as a ratio to that on one");
  command.choice("WORKLOAD", chosen, "(all)", names);
  command.number("--workers", workers, "oneTBB gets the first (2 8)", 1, 256);
  command.choice("--without", without, "Rules to switch off",
                 {"queue_events", "speculation", "random"});
  command.number("--size", size, "Of the input (100)", 1, 1000);
  command.number("--repeats", repeats, "(5)", 1, 1000);
  if (const auto status = command.parse(argc, argv)) return *status;

  const auto on_workers = [&without](size_t count) {
    const RunOptions options{.workers = count,
                             .queue_events = !without.contains("queue_events"),
                             .speculation = !without.contains("speculation"),
                             .random = !without.contains("random")};
    return [options](const Workload& workload) { return workload.run_swell(options); };
  };
  tbb::task_arena arena(static_cast<int>(workers[0]));
  std::vector<Contender> contenders{{"One worker, s", on_workers(1)},
                                    {"Serial", &Workload::run_serial}};
  for (const size_t count : workers)
    contenders.push_back({fmt::format("{} workers", count), on_workers(count)});
  contenders.push_back({fmt::format("oneTBB on {}", workers[0]), [&arena](const Workload& each) {
                          return arena.execute([&each] { return each.run_tbb(); });
                        }});

  fmt::print("| |");
  for (const Contender& contender : contenders) fmt::print(" {} |", contender.heading);
  fmt::print("\n|");
  for (size_t i = 0; i <= contenders.size(); ++i) fmt::print("---|");
  for (const auto& [name, make] : workloads) {
    if (!chosen.empty() && !chosen.contains(name)) continue;
    fmt::print("\n| `{}` |", name);
    print_row(*make(size), contenders, repeats);
  }
  fmt::print("\n");
  return 0;
}

}  // namespace
}  // namespace swell::bench

int main(int argc, char** argv) try {
  return swell::bench::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "kernel_bench: %s\n", error.what());
  return 1;
}
