#include "deploy/query/times.hpp"

#include "loadgen/nexmark.hpp"
#include "source/time/timed_source.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;
using From = TimeOptions::From;

// `options` has the source's own, if it has any.
void read_origin(const Setting& time, TimeOptions& options) {
  const bool arrival = time["arrival"] && time["arrival"].boolean();
  const int given = int{arrival} + (time["column"] ? 1 : 0) + (time["expression"] ? 1 : 0);
  if (given == 0 && !options.text.empty()) return;
  if (given != 1)
    time.refuse(R"(expected exactly one of "column", "expression" and "arrival": true)");
  options.from = arrival ? From::arrival : time["column"] ? From::column : From::expression;
  options.delay = arrival ? std::optional(0ns) : std::nullopt;
  if (!arrival) options.text = time[time["column"] ? "column" : "expression"].text();
  for (const char* key : {"unit", "ahead"}) {
    if (arrival && time[key])
      time[key].refuse("a time of arrival is the clock's, so leave this out");
  }
}

TimeOptions read_time(const Setting& time, const PartFacts& source) {
  time.allow({"column", "expression", "arrival", "unit", "delay", "idle", "ahead"});
  TimeOptions options{.clock = WallClock::of_system()};
  if (source.type == "nexmark") {
    options.text = nexmark_time_column;
    options.delay = 0ns;
  }
  read_origin(time, options);
  if (const auto unit = time["unit"]) {
    const std::string name = unit.choice({"s", "ms", "us", "ns"});
    options.unit = name == "s" ? 1s : name == "ms" ? 1ms : name == "us" ? 1us : 1ns;
  }
  if (const auto delay = time["delay"]) options.delay = delay.duration();
  if (const auto idle = time["idle"]) options.idle = idle.duration(1ms);
  if (source.live) options.ahead = 1h;
  if (const auto ahead = time["ahead"]) options.ahead = ahead.duration();
  if (source.live && !options.delay) {
    time["delay"].refuse(
        R"(a live source must say how far out of order its rows may come, since windows wait that long; "0s" if they are in order)");
  }
  return options;
}

}  // namespace

void add_times(PartSpec& source) {
  const TimeOptions options = read_time(source.setting["time"], source.facts);
  try {
    check_time_options(options);
  } catch (const QueryError& error) {
    throw UsageError(error.at(source.setting.label()));
  }
  source.make = MakeSource([options, make = std::get<MakeSource>(source.make)] {
    return make_timed_source(make(), options);
  });
  source.facts.timed = source.has_late_output = true;
  source.outputs.push_back(source.setting.key() + ".late");
}

Window read_window(const Setting& window) {
  if (!window) return {};
  const std::string type = window["type"].choice({"tumbling", "sliding", "session", "count"});
  const auto length = [&](const char* key) {
    if (type == "count") return static_cast<int64_t>(window[key].integer(1, uint64_t{1} << 53));
    if (window[key].is_text() && window[key].text().starts_with('-'))
      window[key].refuse(R"(found a negative duration, expected one such as "10s")");
    const Duration duration = window[key].duration();
    if (duration == 0ns)
      window[key].refuse(R"(found zero, expected a duration longer than that, such as "10s")");
    return duration.count();
  };
  if (type == "session") {
    window.allow({"type", "gap"});
    return {Window::Kind::session, length("gap")};
  }
  window.allow({"type", "size", type == "tumbling" ? "timezone" : "every"});
  Window result{type == "count" ? Window::Kind::count : Window::Kind::time, length("size")};
  result.every = type == "sliding" || window["every"] ? length("every") : result.size;
  if (const auto zone = window["timezone"]) {
    result.timezone = zone.text();
    if (result.timezone.empty())
      zone.refuse("it is empty; expected a name such as 'America/New_York'");
  }
  return result;
}

}  // namespace swell
