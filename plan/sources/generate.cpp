// The `generate` source.
#include <fmt/format.h>

#include "loadgen/generator.hpp"
#include "loadgen/pace.hpp"
#include "plan/logical/kind.hpp"

namespace swell {

namespace {

std::optional<double> read_rate(const Setting& rate) {
  if (!rate) return std::nullopt;
  return rate.number() == 0 ? 0 : rate.number(min_rate, max_rate);
}

std::vector<RateStep> read_steps(const Setting& rate) {
  if (!rate.is_list()) return {{read_rate(rate)}};
  std::vector<RateStep> steps;
  const std::vector<Setting> items = rate.items();
  for (const Setting& item : items) {
    steps.push_back({read_rate(item["rate"])});
    // Only the last step may go on for ever.
    if (item["for"] || steps.size() < items.size()) steps.back().length = item["for"].duration();
  }
  return steps;
}

LogicalSource read_generator(const Setting& setting, const NodeOptions& node) {
  GeneratorOptions options;
  if (const auto tuples = setting["tuples"]) options.tuples = tuples.integer();
  if (const auto duration = setting["duration"]) options.duration = duration.duration();
  if (const auto bytes = setting["tuple_bytes"]) options.tuple_bytes = bytes.size();
  options.steps = read_steps(setting["rate"]);
  const RateStep& last = options.steps.back();
  if (last.rate == 0 && !last.length && options.tuples > 0 && !options.duration)
    setting["rate"].refuse("at a rate of 0 the tuples would never come; give a duration");
  options.batch_rows = node.batch_rows;
  options.batch_bytes = body_capacity(node.link.frame_bytes);
  options.clock = WallClock::of_system();

  LogicalSource source{.make = [options] { return make_generator(options); },
                       .live = !options.tuples && !options.duration && !last.length};
  source.unpaced = [ends_by_time = options.duration || setting["rate"].is_list()](uint64_t rows) {
    std::vector<std::string> settings{"rate=null", "duration=null"};
    if (ends_by_time) settings.push_back(fmt::format("tuples={}", rows));
    return settings;
  };
  source.paced = [](double rate, Duration length) {
    return std::vector<std::string>{"tuples=null", fmt::format("rate={}", rate),
                                    fmt::format("duration={}ns", length.count())};
  };
  return source;
}

}  // namespace

SourceKind generate_source() {
  using namespace value;
  const ValueType step = object({{"rate", number(0, max_rate), "Flat out without it"},
                                 {"for", duration(), "For ever without it, in the last step"}});
  return {"generate",
          "Makes numbered tuples",
          {{"tuples", integer(0, INT64_MAX), "Ends after so many tuples"},
           {"duration", duration(), "Ends after so long"},
           {"rate", list_or(list_of(step), number(0, max_rate)),
            "Tuples a second, or steps; flat out without it"},
           {"tuple_bytes", size(min_tuple_bytes, max_row_bytes), "The size of each tuple"}},
          read_generator};
}

}  // namespace swell
