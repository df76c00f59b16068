// The benchmarks of Torquati and others, and one whose rate steps. Each runs the four queue modes
// in turn, and prints their medians.
#include <algorithm>
#include <array>
#include <functional>
#include <stdexcept>
#include <thread>

#include <fmt/format.h>

#include "bench/options.hpp"
#include "bench/queues/line.hpp"
#include "deploy/machine/cores.hpp"
#include "deploy/machine/saved_costs.hpp"
#include "transport/core/log.hpp"

namespace swell::bench {
namespace {

// What happened between two tallies.
struct Span {
  Tally from;
  Tally to;

  double seconds() const { return to_seconds(to.at - from.at); }
  double items() const { return static_cast<double>(to.items - from.items); }
  double cores() const { return (to.cpu_s - from.cpu_s) / seconds(); }
  double million_per_s() const { return items() / seconds() / 1e6; }
  double latency_us() const {
    return static_cast<double>(to.latency_ns - from.latency_ns) / items() / 1e3;
  }
};

// The whole of a rate step, and its second half, by when the controller should have settled.
struct StepResult {
  Span whole;
  Span settled;
};
using Run = std::vector<StepResult>;

struct Figure {
  const char* heading;
  std::function<double(const Run&)> value;
};

Run run_once(const LineOptions& options) {
  const Line line(options);
  Run run;
  Tally start = line.tally();
  Instant due = start.at;
  for (const RateStep& step : options.steps) {
    std::this_thread::sleep_until(due + *step.length / 2);
    const Tally middle = line.tally();
    std::this_thread::sleep_until(due += *step.length);
    const Tally end = line.tally();
    run.push_back({{start, end}, {middle, end}});
    start = end;
  }
  return run;
}

void compare_modes(LineOptions options, size_t repeats, const std::vector<Figure>& figures) {
  struct Mode {
    const char* name;
    std::optional<QueueMode> fixed;
    std::vector<Run> runs = {};
  };
  std::array<Mode, 4> modes{{{"blocking", QueueMode::blocking},
                             {"nonblocking", QueueMode::nonblocking},
                             {"backoff", QueueMode::backoff},
                             {"adaptive", std::nullopt}}};
  for (size_t i = 0; i < repeats * modes.size(); ++i) {
    options.mode = modes[i % modes.size()].fixed;
    modes[i % modes.size()].runs.push_back(run_once(options));
  }
  fmt::print("| Queues |");
  for (const Figure& figure : figures) fmt::print(" {} |", figure.heading);
  fmt::print("\n|");
  for (size_t i = 0; i <= figures.size(); ++i) fmt::print("---|");
  for (Mode& mode : modes) {
    fmt::print("\n| `{}` |", mode.name);
    for (const Figure& figure : figures) {
      std::ranges::sort(mode.runs, {}, figure.value);
      fmt::print(" {:.3g} |", figure.value(mode.runs[repeats / 2]));
    }
  }
  fmt::print("\n");
}

int run(int argc, char** argv) {
  LineOptions options{
      .controller = {.costs = load_costs().value_or(QueueCosts()), .cores = usable_cores()}};
  std::string benchmark;
  std::optional<size_t> stages;
  std::optional<uint64_t> cycles;
  std::optional<double> rate;
  double seconds = 5;
  size_t repeats = 5;
  bool verbose = false;
  Options command(
      "pipeline: the latency of a paced line of threads\n"
      "ring: the throughput of a ring of them\n"
      "steps: a line whose rate is low, flat out, and low again");
  command.choice("BENCHMARK", benchmark, "", {"pipeline", "ring", "steps"});
  command.number("--stages", stages, "Threads between the ends (0; in a ring, 1)", 0, 1000);
  command.number("--cycles", cycles, "Work on each item (pipeline 0, ring 1000, steps 100)", 0,
                 1e12);
  command.number("--rate", rate, "Items a second, when paced (1000)", 1.0, 1e9);
  command.number("--seconds", seconds, "Of each rate step (5)", 0.01, 1e4);
  command.number("--repeats", repeats, "(5)", 1, 1000);
  command.number("--percent-per-percent", options.controller.terms.percent_per_percent, "(1)", 0,
                 1e9);
  command.flag("--verbose", verbose, "Log the controller's decisions");
  if (const auto status = command.parse(argc, argv)) return *status;
  options.ring = benchmark == "ring";
  if (options.ring && (rate || stages == 0)) {
    throw std::invalid_argument("a ring takes no --rate, and at least 1 for --stages");
  }
  if (verbose) swell::set_log_level(swell::LogLevel::debug);

  options.stages = stages.value_or(options.ring ? 1 : 0);
  const auto queues = static_cast<double>(options.stages + 1);
  const RateStep flat_out{std::nullopt, Duration(static_cast<int64_t>(seconds * 1e9))};
  const RateStep paced{rate.value_or(1000), flat_out.length};
  std::vector<Figure> figures;
  if (benchmark == "pipeline") {
    options.cycles = cycles.value_or(0);
    options.steps = {paced};
    figures = {
        {"Latency a queue, µs", [=](const Run& r) { return r[0].settled.latency_us() / queues; }},
        {"Cores", [](const Run& r) { return r[0].settled.cores(); }}};
  } else if (options.ring) {
    options.cycles = cycles.value_or(1000);
    options.steps = {flat_out};
    figures = {
        {"Million messages/s", [=](const Run& r) { return r[0].settled.million_per_s() * queues; }},
        {"Cores", [](const Run& r) { return r[0].settled.cores(); }}};
  } else {
    options.cycles = cycles.value_or(100);
    options.steps = {paced, flat_out, paced};
    figures = {{"Low: cores", [](const Run& r) { return r[0].whole.cores(); }},
               {"High: million items/s", [](const Run& r) { return r[1].whole.million_per_s(); }},
               {"In its second half", [](const Run& r) { return r[1].settled.million_per_s(); }},
               {"Its cores", [](const Run& r) { return r[1].settled.cores(); }},
               {"Low again: cores", [](const Run& r) { return r[2].whole.cores(); }},
               {"In its second half", [](const Run& r) { return r[2].settled.cores(); }}};
  }
  compare_modes(options, repeats, figures);
  return 0;
}

}  // namespace
}  // namespace swell::bench

int main(int argc, char** argv) try {
  return swell::bench::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "queue_bench: %s\n", error.what());
  return 1;
}
