// The `nexmark` source.
#include "loadgen/nexmark.hpp"

#include "loadgen/pace.hpp"
#include "plan/logical/kind.hpp"

namespace swell {

namespace {

LogicalSource read_nexmark(const Setting& setting, const NodeOptions& /*node*/) {
  using enum NexmarkOptions::Stream;
  const std::string stream = setting["stream"].text();
  NexmarkOptions options{stream == "person" ? person : stream == "auction" ? auction : bid};
  if (const auto events = setting["events"]) options.events = events.integer();
  if (const auto rate = setting["rate"]) options.rate = rate.number();
  if (const auto seed = setting["seed"]) options.seed = seed.integer();
  return {.make = [options] { return make_nexmark(options); },
          .live = !options.events,
          .time = EventTimeOptions{.from = expr::column_named(nexmark_time_column, "time.column"),
                                   .is_column = true,
                                   .watermark = {.delay = Duration::zero()}},
          .unpaced = [](uint64_t /*rows*/) { return std::vector<std::string>{"rate=null"}; }};
}

}  // namespace

SourceKind nexmark_source() {
  using namespace value;
  // More events would take their times past the last that a timestamp holds.
  constexpr uint64_t max_events = 70'000'000'000'000;
  return {"nexmark",
          "Makes one stream of the Nexmark benchmark",
          {{"stream", choice({"person", "auction", "bid"}), "Which of the three streams to make",
            required},
           {"events", integer(0, max_events), "Ends after so many events, of all three streams"},
           {"rate", number(min_rate, max_rate), "Events a second, of all three streams"},
           {"seed", integer(0, UINT64_MAX), "Sources with one seed share one sequence"}},
          read_nexmark};
}

}  // namespace swell
