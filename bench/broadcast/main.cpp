// The broadcast experiment of the sumC paper. It varies one thing at a time, runs eager and lazy
// publishing and pipes in turn, and prints their medians.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "bench/broadcast/broadcast.hpp"
#include "bench/options.hpp"

namespace swell::bench {
namespace {

constexpr size_t kib = 1024;

double median_ms(std::vector<Timing>& timings, Duration Timing::* figure) {
  std::ranges::sort(timings, {}, figure);
  return 1e3 * to_seconds(timings[timings.size() / 2].*figure);
}

void print_row(const Broadcast& broadcast, size_t repeats) {
  using shm::Publishing;
  constexpr std::array<std::optional<Publishing>, 3> ways{Publishing::eager, Publishing::lazy, {}};
  std::array<std::vector<Timing>, ways.size()> timings;
  for (size_t i = 0; i < repeats * ways.size(); ++i) {
    timings[i % ways.size()].push_back(time_broadcast(broadcast, ways[i % ways.size()]));
  }
  fmt::print("| {} | {} | {} |", broadcast.receivers, broadcast.message_bytes,
             broadcast.sizes.generation / kib);
  for (std::vector<Timing>& way : timings) {
    const double elapsed = median_ms(way, &Timing::elapsed);
    fmt::print(" {:.0f} ({:.0f}) |", elapsed, median_ms(way, &Timing::sender_cpu));
  }
  fmt::print("\n");
  std::fflush(stdout);
}

int run(int argc, char** argv) {
  size_t total_mib = 64;
  size_t cap_mib = 8;
  size_t repeats = 5;
  Options command("Milliseconds to broadcast, and in brackets the sender's CPU time");
  command.number("--total", total_mib, "MiB to send (64)", 1, 1 << 20);
  command.number("--cap", cap_mib, "MiB that the channel may grow to (8)", 8, 1 << 20);
  command.number("--repeats", repeats, "(5)", 1, 1000);
  if (const auto status = command.parse(argc, argv)) return *status;

  const Broadcast usual{.total_bytes = total_mib << 20,
                        .sizes = {.cap = cap_mib << 20, .spare = cap_mib << 20}};
  fmt::print("| Receivers | Message, bytes | Generation, KiB | Eager | Lazy | Pipes |\n");
  fmt::print("|---|---|---|---|---|---|\n");
  Broadcast varied = usual;
  for (const size_t receivers : {1U, 2U, 4U, 8U}) {
    varied.receivers = receivers;
    print_row(varied, repeats);
  }
  varied = usual;
  for (const size_t bytes : {kib / 4, kib, 64 * kib, kib * kib}) {
    varied.message_bytes = bytes;
    print_row(varied, repeats);
  }
  varied = usual;
  for (const size_t bytes : {64 * kib, 4 * kib * kib}) {
    varied.sizes.generation = bytes;
    print_row(varied, repeats);
  }
  return 0;
}

}  // namespace
}  // namespace swell::bench

int main(int argc, char** argv) try {
  return swell::bench::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "broadcast_bench: %s\n", error.what());
  return 1;
}
