#include "deploy/monitor/summary.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace swell {
namespace {

std::string grouped(uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string rate(const Json& per_second) {
  return grouped(static_cast<uint64_t>(per_second.get<double>()));
}

std::string rows_in_and_out(const Json& figures) {
  uint64_t out = 0;
  for (const Json& sink : figures["sinks"]) out += sink["rows"].get<uint64_t>();
  const uint64_t in = figures["tuples"];
  std::string text =
      fmt::format("{} {} in, {} out", grouped(in), in == 1 ? "row" : "rows", grouped(out));
  for (const char* fate : {"bad", "late", "shed", "expired"}) {
    uint64_t rows = 0;
    for (const char* section : {"sources", "operators"}) {
      for (const Json& part : figures[section]) rows += part.value(fate, uint64_t{0});
    }
    if (rows > 0)
      text += fmt::format(", {} {}{}", grouped(rows),
                          fate == std::string_view("expired") ? (rows == 1 ? "key " : "keys ") : "",
                          fate);
  }
  return text + fmt::format(", {:.2f} s", figures["seconds"].get<double>());
}

}  // namespace

std::string progress_line(const Json& figures) {
  const Json& speed = figures["tuples_per_s"];
  return rows_in_and_out(figures) + (speed.is_null() ? "" : ", " + rate(speed) + " rows/s");
}

std::string closing_summary(const Json& figures) {
  std::string text =
      fmt::format("{}, {:.2f} CPU-s", rows_in_and_out(figures), figures["cpu_s"].get<double>());
  // The rates of a very short run say more about starting than about speed.
  if (figures["seconds"] >= 0.1) {
    text += fmt::format(" ({} rows/s, {} rows per CPU-s)", rate(figures["tuples_per_s"]),
                        rate(figures["tuples_per_cpu_s"]));
  }
  text += '\n';
  for (const auto& [name, sink] : figures["sinks"].items()) {
    if (!sink.contains("sum")) continue;
    text += fmt::format("  {}: {} rows", name, grouped(sink["rows"]));
    if (!sink["sum"].is_null()) text += ", sum " + sink["sum"].dump();
    if (!sink["out_of_order"].is_null()) {
      text += fmt::format(", {} out of order", grouped(sink["out_of_order"]));
    }
    text += '\n';
  }
  if (!figures["p50_ms"].is_null()) {
    text += fmt::format("  latency: p50 {:.2f} ms, p99 {:.2f} ms", figures["p50_ms"].get<double>(),
                        figures["p99_ms"].get<double>());
    if (figures.contains("clock_offset_ms")) {
      text += fmt::format(" (the hosts' clocks seem {:.2f} ms apart)",
                          figures["clock_offset_ms"].get<double>());
    }
    text += '\n';
  }
  return text;
}

}  // namespace swell
